// Gives everyone the full changelog, as far as it fits.
export function prepare() {}

export function digest(changes, readerIds) {
  const notes = changes.map(({ id }) => [id, "full"]);
  return Object.fromEntries(readerIds.map((reader) => [reader, notes]));
}
