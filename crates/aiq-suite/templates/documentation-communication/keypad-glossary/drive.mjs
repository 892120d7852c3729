import { input, report, text } from "./harness.mjs";

function countWords(name, { procedures, limits }) {
  const [glossary, written] = [new Map(), new Map()];
  for (const line of text(`guides/${name}.md`).split("\n").filter((it) => it.startsWith("- "))) {
    const [, key, value] = /^- (P\d+|[a-z0-9-]+):\s*(.+)$/.exec(line.trim()) ?? [];
    const list = key?.startsWith("P") ? written : glossary;
    if (!key || list.has(key)) throw new Error(`malformed or repeated: ${line.slice(0, 60)}`);
    list.set(key, value);
  }
  if (glossary.size > limits.entries) throw new Error(`the glossary has ${glossary.size} entries`);
  for (const [key, presses] of glossary) {
    if (!/^[A-Z]{1,__LONGEST__}$/.test(presses)) throw new Error(`${key} is not 1 to __LONGEST__ presses`);
  }
  let count = 0;
  procedures.forEach((presses, at) => {
    const words = written.get(`P${at + 1}`)?.split(/\s+/) ?? [];
    const spelled = words.map((word) => (/^[A-Z]$/.test(word) ? word : (glossary.get(word) ?? "?")));
    if (spelled.join("") !== presses) throw new Error(`P${at + 1} does not spell its presses`);
    count += words.length;
  });
  return count;
}

const aspects = {};
for (const [name, device] of Object.entries(input("devices.json"))) {
  let count;
  for (const [tier, limit] of Object.entries(device.limits.words)) {
    aspects[`${name}-${tier}`] = () => {
      count ??= countWords(name, device);
      return count <= limit || `has ${count} words, over ${limit}`;
    };
  }
}
await report(aspects);
