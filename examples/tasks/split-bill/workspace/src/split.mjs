export function split(cents, weights) {
  throw new Error("not implemented");
}
