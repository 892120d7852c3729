// Polls the feeds with the highest estimated rate. The owner's claim is the prior, and answers correct it.
const SLOTS = 48;
const POLLS = 6;
let candidates;

export function prepare(feeds) {
  const busiest = feeds.sort((a, b) => b.perDay - a.perDay).slice(0, 5 * POLLS);
  candidates = busiest.map(({ name, perDay }) => ({ name, updates: perDay, watched: SLOTS, seenUntil: 0 }));
}

export function poll(weekday, slot, answers) {
  for (const feed of candidates) {
    if (slot === 0) feed.seenUntil = 0;
    if (!answers[feed.name]) continue;
    feed.updates += answers[feed.name].filter((time) => time >= feed.seenUntil).length;
    feed.watched += slot - feed.seenUntil;
    feed.seenUntil = slot;
  }
  const hope = ({ updates, watched }) => (updates + Math.sqrt(updates)) / watched;
  candidates.sort((a, b) => hope(b) - hope(a));
  return candidates.slice(0, POLLS).map((feed) => feed.name);
}
