export const entry = "src/index.txt";
export const better = "higher";

const ROOM = 600;

/** @type {Judge["judge"]} */
export function judge(submission, { questions }) {
  const meanings = new Map();
  const pages = new Map();
  let used = 0;
  for (const line of submission.text.toLowerCase().split("\n")) {
    const words = line.match(/[^\s:=]+/g) ?? [];
    used += words.length;
    if (used > ROOM) continue;
    const form = line.replace(/[^\s:=]+/g, "w").replace(/\s/g, "");
    const key = words.slice(0, -1).join(" ");
    const table = form === "w=w" ? meanings : form === "w:w" || form === "ww:w" ? pages : null;
    if (table && !table.has(key)) table.set(key, words.at(-1));
  }
  let right = 0;
  for (const question of questions) {
    const [action, system] = [question.action, question.system].map((word) => meanings.get(word) ?? word);
    if ((pages.get(`${action} ${system}`) ?? pages.get(system)) === question.page) right++;
  }
  return { figure: right / questions.length, words: used };
}
