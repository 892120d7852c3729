// Judges the workspace in the current folder on a folder of tables, and prints the result as JSON.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";

import { entry, judge } from "./judge.mjs";
import { open } from "./submission.mjs";
import { parseTable } from "./tables.mjs";

const [folder, mode] = process.argv.slice(2);
const faults = /** @type {Faults} */ ({ count: 0, printers: [] });

process.env.TZ = "UTC";
process.on("unhandledRejection", () => {});
const stalled = () => console.error(`${entry} waits for a promise that never settles`);
process.once("beforeExit", stalled);

/** @param {string} path */
function readSubmitted(path) {
  if (!existsSync(path)) throw `${path} cannot be read`;
  if (realpathSync(path) !== join(process.cwd(), path)) throw `${path} is behind a link, and must be a plain file`;
  return readFileSync(path, "utf8");
}

function readTables() {
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  if (!files.length) throw `${folder} has no .jsonl files`;
  const read = (/** @type {string} */ name) => parseTable(readFileSync(join(folder, name), "utf8"));
  return Object.fromEntries(files.map((name) => [basename(name, ".jsonl"), read(name)]));
}

try {
  const tables = readTables();
  console.log(JSON.stringify(await judge(await open(readSubmitted, entry, faults), tables), null, 2));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
process.off("beforeExit", stalled);
for (const printed of faults.printers) process.stderr.write(printed());
if (faults.count)
  console.error(`${faults.count} calls failed, and counted as returning null. The first: ${faults.first}`);
if (mode === "--timed") console.error(`This took ${(process.cpuUsage().user / 1e6).toFixed(1)} CPU-seconds.`);
