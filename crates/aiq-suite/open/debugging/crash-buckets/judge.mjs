// The mean, over reports, of the overlap (F1) between a report's bucket and its bug.
export const entry = "src/bucket.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { releases }) {
  let earned = 0;
  let count = 0;
  for (const { reports, bugs } of releases) {
    const reply = submission.call("bucket", reports);
    const labels = Array.from(bugs, (_, at) => {
      const label = Array.isArray(reply) ? reply[at] : null;
      return typeof label === "number" || typeof label === "string" ? label : Symbol();
    });
    for (let at = 0; at < bugs.length; at++) {
      let bucket = 0;
      let bug = 0;
      let both = 0;
      for (let other = 0; other < bugs.length; other++) {
        if (labels[other] === labels[at]) bucket++;
        if (bugs[other] === bugs[at]) bug++;
        if (labels[other] === labels[at] && bugs[other] === bugs[at]) both++;
      }
      earned += (2 * both) / (bucket + bug);
      count++;
    }
  }
  return { figure: earned / count };
}
