// Replays a capture file through the decoder.
import { Crash, Rejection, decode } from "./decoder.mjs";

export function parseHex(text) {
  const digits = text.replace(/#[^\n]*|\s/g, "");
  if (digits.length % 2 !== 0 || /[^0-9a-f]/i.test(digits)) throw new Error("expected two hex digits a byte");
  return Buffer.from(digits, "hex");
}

/** How decoding ends, with the site in `crashedAt` if an assertion fails. */
export function replay(bytes, trace) {
  try {
    return { summary: `decoded ${decode(bytes, trace).length} samples` };
  } catch (error) {
    if (error instanceof Rejection) return { summary: `rejected: ${error.message}` };
    if (error instanceof Crash) return { crashedAt: error.site, summary: `crashed: ${error.message}` };
    throw error;
  }
}

/** The capture's size in bytes. Throws unless it crashes at the report's site. */
export function cost(report, text) {
  const bytes = parseHex(text);
  const { crashedAt, summary } = replay(bytes);
  if (crashedAt !== report.site) throw new Error(summary);
  return bytes.length;
}
