// Fills the arenas' pages as the submission says, and adds up how long each is held.
export const entry = "src/place.mjs";
export const better = "lower";

const ARENAS = 6;
const PAGE_BYTES = 4096;

/** @type {Judge["judge"]} */
export function judge(submission, { sites, requests }) {
  submission.call("prepare", sites);
  const lastPages = Array.from({ length: ARENAS }, () => ({ room: 0, heldUntil: 0 }));
  let held = 0;
  let used = 0;
  for (const [now, { lifetimes, ...request }] of requests.entries()) {
    const reply = submission.call("place", request);
    for (let at = 0; at < lifetimes.length; at++) {
      const arena = Array.isArray(reply) ? reply[at] : 0;
      const page = lastPages[Number.isInteger(arena) && arena >= 0 && arena < ARENAS ? arena : 0];
      const freed = now + lifetimes[at];
      let left = request.allocations[at][2];
      used += left * lifetimes[at];
      while (left > 0) {
        if (!page.room) {
          page.room = PAGE_BYTES;
          page.heldUntil = now;
        }
        const taken = Math.min(left, page.room);
        left -= taken;
        page.room -= taken;
        held += PAGE_BYTES * Math.max(0, freed - page.heldUntil);
        page.heldUntil = Math.max(page.heldUntil, freed);
      }
    }
  }
  return { figure: held / used };
}
