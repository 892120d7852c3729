// Prints each reader's notes, and gives the share of lookups that they explain.
export const entry = "src/digest.mjs";
export const better = "higher";

const WORDS = 50;

/** @type {(changes: any[], notes: unknown) => Set<string>} */
function explainedBy(changes, notes) {
  const explained = new Set();
  let left = WORDS;
  for (const note of Array.isArray(notes) ? notes : []) {
    const [id, form] = Array.isArray(note) ? note : [];
    const change = changes.find((it) => it.id === id);
    if (!change || (form !== "short" && form !== "full") || change[form] > left) continue;
    left -= change[form];
    for (const term of form === "full" ? change.terms : [change.terms[0]]) explained.add(term);
  }
  return explained;
}

/** @type {Judge["judge"]} */
export function judge(submission, { readers, terms, releases }) {
  submission.call("prepare", readers, terms);
  let spared = 0;
  let total = 0;
  for (const { changes, lookups } of releases) {
    const digests = submission.call("digest", changes, Object.keys(lookups));
    for (const [reader, wanted] of Object.entries(/** @type {Record<string, string[]>} */ (lookups))) {
      const explained = explainedBy(changes, digests?.[reader]);
      spared += wanted.filter((term) => explained.has(term)).length;
      total += wanted.length;
    }
  }
  return { figure: spared / total };
}
