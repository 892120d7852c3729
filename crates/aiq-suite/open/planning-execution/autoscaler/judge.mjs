export const entry = "src/scale.mjs";
export const better = "lower";

const DELAY = 3;
const UNITS = 10;
const DROP_COST = 0.5;
const WEEK = 7 * 144;

/** @type {Judge["judge"]} */
export async function judge(submission, { ticks }) {
  const judged = ticks.length - DELAY;
  let scaler = submission;
  let workers = 0;
  let dropped = 0;
  for (let at = 0; at < judged; at++) {
    if (at && at % WEEK === 0) scaler = await submission.another();
    const reply = scaler.call("scale", ticks[at]);
    const count = typeof reply === "number" && reply >= 0 && reply <= 10000 ? Math.ceil(reply) : 0;
    workers += count;
    dropped += Math.max(0, ticks[at + DELAY].work - count * UNITS);
  }
  return { figure: (workers + dropped * DROP_COST) / judged, workers: workers / judged, dropped: dropped / judged };
}
