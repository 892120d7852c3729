// Tries the command with the best rate of success for its cost, as seen so far on this format, and favours what last
// worked for this producer. A failure makes the tool's other commands less likely to work.
const MOST_TRIES = 10;
const lastWinners = new Map();
const byFormat = {};
let pending;

export function prepare(commands) {
  for (const { name, tool, options, formats, cost } of commands) {
    const wins = 0.5 + options.length / 2;
    for (const format of formats) (byFormat[format] ??= []).push({ name, tool, cost, wins, tries: 8, doubt: 1 });
  }
}

export function next({ format, producer }, failed) {
  const commands = byFormat[format];
  if (failed.length) {
    for (const command of commands) if (command.tool === pending.command.tool) command.doubt *= 0.4;
    pending.command.doubt = 0;
  } else {
    if (pending) {
      pending.command.wins++;
      lastWinners.set(pending.producer, pending.command);
    }
    const winner = lastWinners.get(producer);
    for (const command of commands) command.doubt = command === winner ? 2 : 1;
  }
  pending = null;
  if (failed.length === MOST_TRIES) return null;
  const worth = ({ doubt, wins, tries, cost }) => (doubt * wins) / tries / cost;
  const command = commands.reduce((best, other) => (worth(other) > worth(best) ? other : best));
  command.tries++;
  pending = { producer, command };
  return command.name;
}
