export const entry = "src/index.txt";
export const better = "higher";

const ROOM = 200;

const wordsOf = (/** @type {string} */ text) => text.toLowerCase().match(/[^\s:]+/g) ?? [];

/** @type {Judge["judge"]} */
export function judge(submission, { questions }) {
  const lines = [];
  let used = 0;
  for (const line of submission.text.split("\n")) {
    used += wordsOf(line).length;
    const [words, pages, ...rest] = line.split(":").map(wordsOf);
    if (used <= ROOM && words.length && pages?.length === 1 && !rest.length) lines.push({ words, page: pages[0] });
  }
  let right = 0;
  for (const { text, page } of questions) {
    const asked = new Set(wordsOf(text));
    if (lines.find(({ words }) => words.every((word) => asked.has(word)))?.page === page) right++;
  }
  return { figure: right / questions.length, words: used };
}
