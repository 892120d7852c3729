// Tries the commands that the submission names on each file, until one works or it gives up, and adds up the cost.
export const entry = "src/convert.mjs";
export const better = "lower";

const TYPING_COST = 120;
const FILES_BETWEEN_RESTARTS = 250;

/** @type {Judge["judge"]} */
export async function judge(submission, { commands, files }) {
  const places = new Map(commands.map((command, at) => [command.name, at]));
  let service = submission;
  let cost = 0;
  let typed = 0;
  for (const [at, { works, ...file }] of files.entries()) {
    if (at % FILES_BETWEEN_RESTARTS === 0) {
      if (at) service = await submission.another();
      service.call("prepare", commands);
    }
    for (const failed = /** @type {string[]} */ ([]); ;) {
      const name = service.call("next", file, failed);
      const place = places.get(name);
      if (place === undefined || failed.includes(name)) {
        typed++;
        break;
      }
      cost += commands[place].cost;
      if (works[place] === "1") break;
      failed.push(name);
    }
  }
  return { figure: (cost + TYPING_COST * typed) / files.length, typed: typed / files.length };
}
