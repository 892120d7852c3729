// Sends each queue in the sizes that the submission chooses, and counts the requests.
export const entry = "src/batch.mjs";
export const better = "lower";

const QUEUES_BETWEEN_RESTARTS = 40;

/** @type {Judge["judge"]} */
export async function judge(submission, { queues }) {
  let worker = submission;
  let accepted = 0;
  let rejections = 0;
  for (const [at, { operations, fits }] of queues.entries()) {
    if (at && at % QUEUES_BETWEEN_RESTARTS === 0) worker = await submission.another();
    worker.call("begin", operations);
    let rejected = /** @type {number | null} */ (null);
    for (let from = 0; from < operations.length;) {
      const reply = worker.call("size", from, rejected);
      const most = rejected === null ? operations.length - from : rejected - 1;
      const size = Number.isInteger(reply) && reply >= 1 ? Math.min(reply, most) : 1;
      if (size > fits[from]) {
        rejected = size;
        rejections++;
      } else {
        rejected = null;
        from += size;
        accepted++;
      }
    }
  }
  return { figure: (accepted + rejections) / queues.length, accepted, rejections };
}
