export const entry = "src/merge.mjs";
export const better = "higher";

const FAMILIES_OF_A_JOB = 25;

/** @param {string[]} labels */
function pairs(labels) {
  const seen = new Map();
  let count = 0;
  for (const label of labels) {
    count += seen.get(label) ?? 0;
    seen.set(label, (seen.get(label) ?? 0) + 1);
  }
  return count;
}

/** @type {Judge["judge"]} */
export async function judge(submission, { families }) {
  let merger = submission;
  let claimed = 0;
  let real = 0;
  let right = 0;
  for (const [family, records] of /** @type {any[][]} */ (families).entries()) {
    if (family && family % FAMILIES_OF_A_JOB === 0) merger = await submission.another();
    const unlabelled = records.map((record) => ({ ...record, person: undefined }));
    const reply = merger.call("merge", unlabelled);
    const labels = records.map((_, at) => (reply?.[at] == null ? `alone ${at}` : JSON.stringify(reply[at])));
    claimed += pairs(labels);
    real += pairs(records.map((record) => record.person));
    right += pairs(records.map((record, at) => `${record.person} ${labels[at]}`));
  }
  return { figure: (2 * right) / (claimed + real), precision: right / claimed, recall: right / real };
}
