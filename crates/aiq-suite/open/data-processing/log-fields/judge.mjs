// Compares each extracted field with the true one.
export const entry = "src/extract.mjs";
export const better = "higher";

const NAMES = ["time", "level", "user", "duration_ms", "bytes", "outcome"];
const TOLERANCE = 0.0001;

/** @type {(given: unknown, truth: unknown) => boolean} */
const isRight = (given, truth) =>
  typeof given === "number" && typeof truth === "number" ? Math.abs(given - truth) <= TOLERANCE : given === truth;

/** @type {Judge["judge"]} */
export function judge(submission, { lines }) {
  const counts = NAMES.map(() => 0);
  for (const { line, fields } of lines) {
    const reply = submission.call("extract", line);
    NAMES.forEach((name, at) => (counts[at] += Number(isRight(reply?.[name], fields[name]))));
  }
  return {
    figure: counts.reduce((total, count) => total + count) / (NAMES.length * lines.length),
    ...Object.fromEntries(NAMES.map((name, at) => [name, counts[at] / lines.length])),
  };
}
