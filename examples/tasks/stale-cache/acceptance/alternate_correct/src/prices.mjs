export function createPrices({ fetchPrice, now, capacity, ttl }) {
  let recent = [];
  return (product, size) => {
    const held = recent.find((entry) => entry.product === product && entry.size === size);
    const fresh = held && now() - held.time < ttl;
    const entry = fresh ? held : { product, size, price: fetchPrice(product, size), time: now() };
    recent = [entry, ...recent.filter((other) => other !== held)].slice(0, capacity);
    return entry.price;
  };
}
