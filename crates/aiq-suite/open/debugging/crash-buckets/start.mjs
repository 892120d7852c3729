/** Reports with the same stack go together. */
export function bucket(reports) {
  return reports.map(({ stack }) => stack.join(" "));
}
