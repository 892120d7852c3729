/** Each change is tested alone. */
export function split(changes) {
  return changes.map((_, at) => [at]);
}
