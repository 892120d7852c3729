// Measures whether tasks keep the rules in docs/generators.md. scripts/prove-open-tasks starts it.
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";

import { MOST_BYTES, open } from "../evaluator/submission.mjs";
import { formatTable } from "../evaluator/tables.mjs";
import { round, sum } from "./common.mjs";
import { instance, loadTask, measure, programs } from "./instance.mjs";
import { Random } from "./random.mjs";
import { steps, STEPS_TO_REFERENCE } from "./tiers.mjs";

/** @typedef {import("./instance.mjs").Task} Task */
/** @typedef {Awaited<ReturnType<typeof instance>>} Instance */

/** The most that each measure may be. All but the sizes and `redrawn` are in steps. */
const LIMITS = { noise: 0.5, transfer: 5, effort: 1, silent: 0.49, redrawn: 0.25, sample_kb: 1500, hidden_kb: 2500 };

const mean = (/** @type {number[]} */ numbers) => sum(numbers) / numbers.length;
const kilobytes = (/** @type {string[]} */ texts) => sum(texts.map((text) => Buffer.byteLength(text))) / 1000;

/**
 * The variance, over fresh hidden data, of the distance from the textbook method to the reference. A submission
 * differs less from its nearer neighbour, so this errs on the high side.
 * @type {(task: Task, made: Instance, draws: number) => Promise<number>}
 */
async function variance(task, { world, files, figures }, draws) {
  const gaps = [figures.reference - figures.textbook];
  for (let draw = 0; draw < draws; draw++) {
    const tables = task.draw(world, new Random(gaps[0], draw), "hidden");
    gaps.push((await measure(task, files.reference, tables)) - (await measure(task, files.textbook, tables)));
  }
  const middle = mean(gaps);
  return sum(gaps.map((gap) => ((gap / middle - 1) * STEPS_TO_REFERENCE) ** 2)) / draws;
}

/**
 * The steps that files earn on an instance, though their calls may throw.
 * @type {(task: Task, made: Instance, files: Files) => Promise<number>}
 */
async function earned(task, made, files) {
  const submission = await open((path) => files[path], task.entry, { count: 0, printers: [] });
  return Math.max(0, steps(made.figures, (await task.judge(submission, made.hidden)).figure));
}

/** @type {(task: Task, level: Level, seeds: number, draws: number) => Promise<Record<string, number>>} */
async function measures(task, level, seeds, draws) {
  const before = process.cpuUsage();
  const all = [await instance(task, "proof 0", level)];
  const { user, system } = process.cpuUsage(before);
  for (let seed = 1; seed < seeds; seed++) all.push(await instance(task, `proof ${seed}`, level));

  /** @type {(measure: (made: Instance, at: number) => Promise<number>) => Promise<number[]>} */
  const each = async (measure) => {
    const numbers = [];
    for (const [at, made] of all.entries()) numbers.push(await measure(made, at));
    return numbers;
  };
  const hasSearch = task.texts ? task.texts.length > 2 : /\beffort\b/.test(task.read("reference.mjs"));
  const harder = async (/** @type {Instance} */ made) =>
    hasSearch ? (await earned(task, made, programs(task, made.world, made.sample, 10).reference)) - 10 : 0;
  return {
    start: mean(all.map((made) => made.figures.start)),
    textbook: mean(all.map((made) => made.figures.textbook)),
    reference: mean(all.map((made) => made.figures.reference)),
    noise: draws ? Math.sqrt(mean(await each((made) => variance(task, made, draws)))) : NaN,
    transfer: mean(await each((made, at) => earned(task, made, all[(at + 1) % seeds].files.reference))),
    effort: Math.max(...(await each(harder))),
    silent: Math.max(...(await each((made) => earned(task, made, { [task.entry]: "" })))),
    redrawn: mean(all.map((made) => made.attempt)),
    sample_kb: Math.max(...all.map((made) => kilobytes(Object.values(made.sample).map(formatTable)))),
    hidden_kb: Math.max(...all.map((made) => kilobytes(Object.values(made.hiddenText)))),
    gold_share: Math.max(...all.map((made) => (1000 * kilobytes(Object.values(made.files.reference))) / MOST_BYTES)),
    mint_cpu_ms: Math.round((user + system) / 1000),
  };
}

process.env.TZ = "UTC";
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    levels: { type: "string", default: "3" },
    seeds: { type: "string", default: "3" },
    draws: { type: "string", default: "3" },
  },
});
const paths = readdirSync(new URL("..", import.meta.url), { recursive: true, encoding: "utf8" });
const names = paths.flatMap((path) => path.match(/^(.*)\/process\.mjs$/)?.slice(1) ?? []).sort();
const chosen = names.filter((name) => !positionals.length || name.split("/").some((it) => positionals.includes(it)));
if (!chosen.length) throw new Error(`no task or domain is called ${positionals.join(" or ")}`);

for (const name of chosen) {
  for (const level of values.levels.split(",").map(Number)) {
    const task = await loadTask(name);
    const found = await measures(task, /** @type {Level} */ (level), Number(values.seeds), Number(values.draws));
    const broken = Object.entries(LIMITS).filter(([key, limit]) => found[key] > limit);
    const shown = Object.entries(found).map(([key, number]) => `${key} ${round(number, key.endsWith("kb") ? 0 : 3)}`);
    console.log(`${name}, level ${level}: ${shown.join(", ")}`);
    for (const [key, limit] of broken) console.log(`problem: ${name}, level ${level}: ${key} is above ${limit}`);
    if (broken.length) process.exitCode = 1;
  }
}
