/** Three quick retries. */
export function plan() {
  return [1, 1, 1];
}
