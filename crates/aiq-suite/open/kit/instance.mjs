// One instance of an open-ended task: its data, its three programs, and their figures on the hidden data.
import { readFileSync } from "node:fs";
import { posix } from "node:path";

import { open } from "../evaluator/submission.mjs";
import { formatTable, parseTable } from "../evaluator/tables.mjs";
import { Random } from "./random.mjs";

/** A rare world puts the three programs out of order, and another is drawn. */
const MOST_WORLDS = 8;

/** @typedef {Awaited<ReturnType<typeof loadTask>>} Task */

/** @param {string} name The task's domain and id, with a slash between. */
export async function loadTask(name) {
  const folder = new URL(`../${name}/`, import.meta.url);
  return {
    name,
    .../** @type {Process} */ (await import(new URL("process.mjs", folder).href)),
    .../** @type {Judge} */ (await import(new URL("judge.mjs", folder).href)),
    read: (/** @type {string} */ file) => readFileSync(new URL(file, folder), "utf8"),
  };
}

/** @type {<A, B>(object: Record<string, A>, change: (value: A) => B) => Record<string, B>} */
export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/**
 * @param {Task} task
 * @param {Files} files
 * @param {Tables} tables
 */
export async function measure(task, files, tables) {
  const faults = /** @type {Faults} */ ({ count: 0, printers: [] });
  const { figure } = await task.judge(await open((path) => files[path].toString(), task.entry, faults), tables);
  if (faults.count) throw new Error(`${task.name}: ${faults.first}`);
  return figure;
}

/**
 * The files that each of the three programs hands in. `effort` multiplies whatever search the reference does.
 * @param {Task} task
 * @param {unknown} world
 * @param {Tables} sample
 * @returns {Record<string, Files>}
 */
export function programs(task, world, sample, effort = 1) {
  if (task.texts) return mapValues(task.texts(world, sample, effort), (text) => ({ [task.entry]: text }));
  const known = { .../** @type {object} */ (task.known?.(world) ?? world), effort };
  return {
    start: { [task.entry]: task.read("start.mjs") },
    textbook: { [task.entry]: task.read("textbook.mjs") },
    reference: {
      [task.entry]: task.read("reference.mjs"),
      [posix.join(task.entry, "../known.mjs")]: `export default ${JSON.stringify(known)};\n`,
    },
  };
}

/**
 * @param {Task} task
 * @param {string} seed
 * @param {Level} level
 */
export async function instance(task, seed, level) {
  for (let attempt = 0; attempt < MOST_WORLDS; attempt++) {
    const source = (/** @type {string} */ purpose) => new Random(seed, task.name, level, attempt, purpose);
    const world = task.world(source("world"), level);
    const sample = task.draw(world, source("sample"), "sample");
    const hiddenText = mapValues(task.draw(world, source("hidden"), "hidden"), formatTable);
    const hidden = mapValues(hiddenText, parseTable);
    const files = programs(task, world, sample);
    const figures = {
      start: await measure(task, files.start, hidden),
      textbook: await measure(task, files.textbook, hidden),
      reference: await measure(task, files.reference, hidden),
    };
    const sign = task.better === "higher" ? 1 : -1;
    const lowerGap = sign * (figures.textbook - figures.start);
    const upperGap = sign * (figures.reference - figures.textbook);
    if (upperGap > 0 && lowerGap > upperGap / 20) return { attempt, world, sample, hidden, hiddenText, files, figures };
  }
  throw new Error(`${task.name}: the starting code, the textbook method and the reference are not in that order`);
}
