import { parseDecisions } from "./decisions.mjs";

/** The number of wrong decisions. */
export function cost({ queue, next, commits }, text) {
  const decisions = parseDecisions(text, Object.keys(queue));
  const commitsAfter = (batch) => commits[[...batch].reduce((mode, command) => next[mode][command], 0)];
  return Object.entries(queue).filter(([id, batch]) => commitsAfter(batch) !== (decisions.get(id) === "send")).length;
}
