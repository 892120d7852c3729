// One line of a transcript, made readable. Agents write JSON Lines of several shapes, or plain text.

/** The fields that say most of an event, in order. */
const TELLING = ["command", "text", "message", "result", "content", "output", "path", "name"];

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Every string under this key, the outermost first. */
function strings(value: unknown, key: string): string[] {
  if (typeof value !== "object" || value === null) return [];
  const own: unknown = (value as Record<string, unknown>)[key];
  return [...(typeof own === "string" ? [own] : []), ...Object.values(value).flatMap((inner) => strings(inner, key))];
}

export function summarise(line: string): { kind: string; text: string } {
  const event = parse(line);
  const text = TELLING.flatMap((key) => strings(event, key)).find(Boolean);
  return { kind: strings(event, "type").at(-1) ?? "", text: (text ?? line).slice(0, 300) };
}

export function expand(line: string): string {
  const event = parse(line);
  return typeof event === "object" ? JSON.stringify(event, null, 2) : line;
}
