// Reads `{ task, seed, level }` from standard input, and prints that instance for src/open_ended.rs.
import { readFileSync } from "node:fs";

import { formatTable } from "../evaluator/tables.mjs";
import { instance, loadTask, mapValues } from "./instance.mjs";
import { STEPS_TO_TEXTBOOK, thresholds } from "./tiers.mjs";

process.env.TZ = "UTC";
const { task: name, seed, level } = JSON.parse(readFileSync(0, "utf8"));
const task = await loadTask(name);
const { sample, hiddenText, files, figures } = await instance(task, seed, level);
console.log(
  JSON.stringify({
    title: task.title,
    entry: task.entry,
    better: task.better,
    sample: mapValues(sample, formatTable),
    hidden: hiddenText,
    ...files,
    figures,
    thresholds: thresholds(figures),
    textbook_steps: STEPS_TO_TEXTBOOK,
  }),
);
