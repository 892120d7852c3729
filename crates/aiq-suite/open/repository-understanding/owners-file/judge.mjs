// Counts the reviews for which the owners file names the team that did them.
export const entry = "src/OWNERS";
export const better = "higher";

const MOST_LINES = 120;

/** @type {(pattern: string, path: string) => boolean} */
const matches = (pattern, path) =>
  pattern === "*" || pattern === path || (pattern.endsWith("/") && path.startsWith(pattern));

/** @type {Judge["judge"]} */
export function judge(submission, { files, reviews }) {
  const lines = submission.text.split("\n").filter((line) => line.trim());
  const rules = lines
    .slice(0, MOST_LINES)
    .map((line) => line.trim().split(/\s+/))
    .filter((words) => words.length === 2);
  const owners = new Map(files.map(({ path }) => [path, rules.findLast(([pattern]) => matches(pattern, path))?.[1]]));
  const right = reviews.filter(({ path, team }) => owners.get(path) === team).length;
  return { figure: right / reviews.length, lines: lines.length };
}
