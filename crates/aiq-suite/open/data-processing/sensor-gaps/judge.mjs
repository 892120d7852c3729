// Compares the estimates with the flows that were measured on site.
export const entry = "src/estimate.mjs";
export const better = "lower";

/** @type {Judge["judge"]} */
export function judge(submission, { meters, snapshots }) {
  submission.call("prepare", meters);
  let error = 0;
  let count = 0;
  for (const { checks, ...snapshot } of snapshots) {
    const reply = submission.call(
      "estimate",
      snapshot,
      checks.map((/** @type {number[]} */ [id]) => id),
    );
    for (const [at, [id, flow]] of checks.entries()) {
      const estimate = Array.isArray(reply) ? reply[at] : null;
      error += typeof estimate === "number" ? Math.min(1, Math.abs(estimate - flow) / meters[id].rated) : 1;
      count++;
    }
  }
  return { figure: error / count };
}
