/** Enough workers for the present load. */
export function scale({ work }) {
  return work / 10;
}
