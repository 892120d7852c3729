export function split(cents, weights) {
  const whole = [cents, ...weights].every(Number.isSafeInteger);
  if (!whole || weights.some((weight) => weight < 0) || !weights.some((weight) => weight > 0)) {
    throw new RangeError("split needs a whole amount and whole weights with a positive sum");
  }
  const amount = BigInt(Math.abs(cents));
  const total = weights.reduce((sum, weight) => sum + BigInt(weight), 0n);
  const parts = weights.map((weight) => amount * BigInt(weight));
  const shares = parts.map((part) => part / total);
  const left = Number(shares.reduce((rest, share) => rest - share, amount));
  const byLoss = [...parts.keys()].sort((a, b) => Number((parts[b] % total) - (parts[a] % total)));
  for (const index of byLoss.slice(0, left)) shares[index] += 1n;
  return shares.map((share) => Number(cents < 0 ? -share : share));
}
