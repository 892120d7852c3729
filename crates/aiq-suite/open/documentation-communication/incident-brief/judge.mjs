// Counts the questions that the quoted lines answer.
export const entry = "src/brief.mjs";
export const better = "higher";

const WORDS = 36;

/** @type {Judge["judge"]} */
export function judge(submission, { incidents }) {
  let answered = 0;
  let asked = 0;
  for (const { responder, lines, questions } of incidents) {
    const chosen = submission.call("brief", { responder, lines });
    const quoted = new Set();
    let left = WORDS;
    for (const at of new Set(Array.isArray(chosen) ? chosen : [])) {
      if (!Number.isInteger(at) || !lines[at]) continue;
      const words = lines[at][1].split(" ").length;
      if (words > left) continue;
      left -= words;
      quoted.add(at);
    }
    for (const [, , , line] of questions) if (quoted.has(line)) answered++;
    asked += questions.length;
  }
  return { figure: answered / asked };
}
