// Runs a submission's aspects one by one and prints their results as one JSON document.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const print = process.stdout.write.bind(process.stdout);
const exit = process.exit.bind(process);
const { stringify, parse } = JSON;

function swallow(...args) {
  args.find((arg) => typeof arg === "function")?.();
  return true;
}

process.stdout.write = swallow;
process.stderr.write = swallow;
process.exit = () => {
  throw new Error("process.exit was called");
};
process.on("unhandledRejection", swallow);
process.on("uncaughtException", swallow);

/** A JSON file beside the driver. */
export const input = (name) => parse(readFileSync(new URL(name, import.meta.url), "utf8"));

/** A module of the workspace. */
export const load = (path) => import(pathToFileURL(path).href);

/** A text file of the workspace. */
export const text = (path) => new TextDecoder().decode(readFileSync(path));

/** A JSON file of the workspace. */
export const answer = (path) => parse(text(path));

/** What `action` returns, or `{ threw }` with the error's code or else its name. */
export function attempt(action) {
  const caught = (error) => ({ threw: error?.code ?? error?.name ?? String(error) });
  try {
    const result = action();
    return result instanceof Promise ? result.catch(caught) : result;
  } catch (error) {
    return caught(error);
  }
}

async function settle(aspect) {
  let stalled;
  try {
    const result = await new Promise((resolve, reject) => {
      stalled = () => setImmediate(reject, new Error("a promise never settled"));
      process.once("beforeExit", stalled);
      Promise.resolve().then(aspect).then(resolve, reject);
    });
    return stringify(result) ?? "null";
  } catch (error) {
    return stringify({ crashed: String(error?.message ?? error).split("\n")[0].replaceAll(process.cwd(), ".") });
  } finally {
    process.off("beforeExit", stalled);
  }
}

/** Takes `{ name: () => result }`. An aspect that throws or never settles spoils only its own result. */
export async function report(aspects) {
  const members = [];
  for (const [name, aspect] of Object.entries(aspects)) {
    members.push(`${stringify(name)}:${await settle(aspect)}`);
  }
  print(`{${members.join(",")}}\n`, () => exit(0));
}

/** Reports `run(item)` for every item of `{ name: [item] }`. */
export function reportEach(groups, run) {
  const each = (items) => async () => {
    const results = [];
    for (const item of items) results.push(await run(item));
    return results;
  };
  return report(Object.fromEntries(Object.entries(groups).map(([name, items]) => [name, each(items)])));
}
