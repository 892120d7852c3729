export function merge(records) {
  return records.map(({ given, family }) => `${given} ${family}`);
}
