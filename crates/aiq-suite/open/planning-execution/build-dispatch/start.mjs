export function prepare() {}

/** First come, first served. */
export function dispatch({ jobs }) {
  return jobs.map((_, at) => at);
}
