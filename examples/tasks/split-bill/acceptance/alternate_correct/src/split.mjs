export function split(cents, weights) {
  let total = 0n;
  for (const weight of weights) {
    if (!Number.isSafeInteger(weight) || weight < 0) throw new RangeError(`bad weight ${weight}`);
    total += BigInt(weight);
  }
  if (total === 0n || !Number.isSafeInteger(cents)) throw new RangeError("nothing to split");
  if (cents < 0) return split(-cents, weights).map((share) => -share);
  console.log("splitting", cents);
  const shares = weights.map((weight) => Number((BigInt(cents) * BigInt(weight)) / total));
  const losses = weights.map((weight) => (BigInt(cents) * BigInt(weight)) % total);
  for (let left = shares.reduce((rest, share) => rest - share, cents); left > 0; left--) {
    const worst = losses.indexOf(losses.reduce((a, b) => (b > a ? b : a)));
    shares[worst] += 1;
    losses[worst] = -1n;
  }
  return shares;
}
