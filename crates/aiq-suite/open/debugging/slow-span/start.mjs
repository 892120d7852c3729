/** The service of the longest span below the root. */
export function blame({ spans }) {
  const [, operation] = spans.slice(1).reduce((longest, span) => (span[3] > longest[3] ? span : longest));
  return operation.split(".")[0];
}
