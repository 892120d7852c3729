// Smooths the load and its spread, and keeps the margin at which a worker's cost meets that of dropped work.
let level = 600;
let spread = 150;

export function scale({ work }) {
  spread += 0.02 * (Math.abs(work - level) - spread);
  level += 0.12 * (work - level);
  return (level + spread) / 10;
}
