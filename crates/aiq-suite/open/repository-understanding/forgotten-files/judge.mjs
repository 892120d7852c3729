// Counts the forgotten files that are among the three named for their commit.
export const entry = "src/remind.mjs";
export const better = "higher";

const MOST_NAMED = 3;
const COMMITS_PER_COPY = 500;

/** @type {Judge["judge"]} */
export async function judge(submission, { files, commits }) {
  let hook = submission;
  let found = 0;
  let total = 0;
  for (const [at, { forgotten, ...commit }] of commits.entries()) {
    if (at % COMMITS_PER_COPY === 0) {
      if (at) hook = await submission.another();
      hook.call("prepare", files);
    }
    const reply = hook.call("remind", commit);
    const named = Array.isArray(reply) ? reply.slice(0, MOST_NAMED) : [];
    for (const path of forgotten) if (named.includes(path)) found++;
    total += forgotten.length;
  }
  return { figure: found / total };
}
