export const entry = "src/alert.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { readings }) {
  let fired = 0;
  let real = 0;
  let right = 0;
  for (const { incident, ...reading } of readings) {
    const isFiring = submission.call("observe", reading) === true;
    if (isFiring) fired++;
    if (incident) real++;
    if (isFiring && incident) right++;
  }
  return { figure: (2 * right) / (fired + real), precision: right / fired, recall: right / real };
}
