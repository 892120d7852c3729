export function begin() {}

/** Small batches, and one operation alone after a rejection. */
export function size(from, rejected) {
  return rejected ? 1 : 4;
}
