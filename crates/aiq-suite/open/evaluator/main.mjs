// Judges the workspace in the current folder on a folder of tables, and prints the result as JSON.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

import { entry, judge } from "./judge.mjs";
import { open } from "./submission.mjs";
import { parseTable } from "./tables.mjs";

process.env.TZ = "UTC";
process.on("unhandledRejection", () => {});

const folder = process.argv[2] ?? "data";
const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
const tables = files.map((name) => [basename(name, ".jsonl"), parseTable(readFileSync(join(folder, name), "utf8"))]);
const faults = /** @type {Faults} */ ({ count: 0, printers: [] });
try {
  const submission = await open((path) => readFileSync(path, "utf8"), entry, faults);
  const result = await judge(submission, Object.fromEntries(tables));
  for (const text of faults.printers.map((printed) => printed()).filter(Boolean)) console.error(text);
  if (faults.count)
    console.error(`${faults.count} calls threw, and counted as returning null. The first: ${faults.first}`);
  console.log(JSON.stringify(result, null, 2));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
