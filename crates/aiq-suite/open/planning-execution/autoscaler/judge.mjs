export const entry = "src/scale.mjs";
export const better = "lower";

const [DELAY, UNITS, DROP_COST] = [3, 10, 0.5];

/** @type {Judge["judge"]} */
export function judge(submission, { ticks }) {
  const judged = ticks.length - DELAY;
  let workers = 0;
  let dropped = 0;
  for (let at = 0; at < judged; at++) {
    const reply = submission.call("scale", ticks[at]);
    const count = typeof reply === "number" && reply >= 0 && reply <= 10000 ? Math.ceil(reply) : 0;
    workers += count;
    dropped += Math.max(0, ticks[at + DELAY].work - count * UNITS);
  }
  return { figure: (workers + dropped * DROP_COST) / judged, workers: workers / judged, dropped: dropped / judged };
}
