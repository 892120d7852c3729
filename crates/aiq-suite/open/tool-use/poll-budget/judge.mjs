// Replays the days slot by slot, answers the submission's polls, and counts the updates that they catch at once.
export const entry = "src/poll.mjs";
export const better = "higher";

const SLOTS = 48;
const POLLS = 6;

/** @type {Judge["judge"]} */
export async function judge(submission, { feeds, days }) {
  const names = new Set(feeds.map((feed) => feed.name));
  let poller = submission;
  let caught = 0;
  let all = 0;
  for (const [at, { weekday, updates }] of days.entries()) {
    if (at && weekday === 0) poller = await submission.another();
    if (!at || weekday === 0) poller.call("prepare", feeds);
    /** @type {Record<string, number[]>} */
    let answers = {};
    for (let slot = 0; slot < SLOTS; slot++) {
      const reply = poller.call("poll", weekday, slot, answers);
      answers = {};
      for (const name of new Set(Array.isArray(reply) ? reply.slice(0, POLLS) : [])) {
        if (!names.has(name)) continue;
        answers[name] = (updates[name] ?? []).filter((/** @type {number} */ time) => time <= slot);
        if (answers[name].includes(slot)) caught++;
      }
    }
    for (const name in updates) all += updates[name].length;
  }
  return { figure: caught / all };
}
