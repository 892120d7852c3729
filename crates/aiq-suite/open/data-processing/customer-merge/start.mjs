export function merge(records) {
  return records.map(({ given, postcode }) => `${given} ${postcode}`);
}
