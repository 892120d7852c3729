// Puts everything in one arena.
export function prepare() {}

export function place({ allocations }) {
  return allocations.map(() => 0);
}
