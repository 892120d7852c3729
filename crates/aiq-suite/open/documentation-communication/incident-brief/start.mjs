/** The end of the channel. */
export function brief({ lines }) {
  return lines.map((_, at) => at).reverse();
}
