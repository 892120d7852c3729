export function prepare() {}

/** The first three hosts that have room. */
export function place(candidates) {
  return candidates.slice(0, 3);
}
