// Drops hedged passages, takes the newest of those that match the claim best, and compares in common units.
const UNITS = { ms: 0.001, s: 1, min: 60, kB: 0.001, MB: 1, GB: 1000 };
const HEDGE = /\b(may|might|probably|reportedly|should|planned|proposed|will|used to)\b/;

function amount(text) {
  const [, number, unit] = text.match(/([\d.]+) ?(\w*)/);
  return number * (UNITS[unit] ?? 1);
}

export function prepare() {}

export function check(claim, passages) {
  const [service, setting] = claim.split(" ");
  const [best] = passages
    .filter(([, , text]) => text.includes(setting) && !HEDGE.test(text))
    .sort((a, b) => b[2].includes(service) - a[2].includes(service) || a[1] - b[1]);
  if (!best) return "unsettled";
  return amount(best[2]) > amount(claim) === claim.includes("over") ? "supported" : "refuted";
}
