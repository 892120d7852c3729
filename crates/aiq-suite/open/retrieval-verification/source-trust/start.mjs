// Keeps the value of the first report.
export function prepare() {}

export function resolve({ reports }) {
  return reports[0][1];
}
