// Floating point, and no validation.
export function split(cents, weights) {
  if (cents < 0) return split(-cents, weights).map((share) => -share);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const shares = weights.map((weight) => Math.floor((cents * weight) / total));
  const loss = (index) => (cents * weights[index]) % total;
  const left = shares.reduce((rest, share) => rest - share, cents);
  [...weights.keys()].sort((a, b) => loss(b) - loss(a)).slice(0, left).forEach((index) => shares[index]++);
  return shares;
}
