// Quotes the latest plain statement on each subject, and leaves out chatter and hedges.
const HEDGE = /\b(maybe|probably|might|think|guess|unconfirmed)\b|\?/;
const STATEMENT = /(\w+ \w+) (?:is|at|now|goes|owned|ruled|checked)\b/;

export function brief({ lines }) {
  const latest = new Map();
  lines.forEach(([, text], at) => {
    const subject = text.match(STATEMENT)?.[1];
    if (subject && !HEDGE.test(text)) latest.set(subject, at);
  });
  return [...latest.values()].sort((a, b) => b - a);
}
