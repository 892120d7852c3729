import { Cache } from "./cache.mjs";

export function createPrices({ fetchPrice, ...settings }) {
  const cache = new Cache(settings);
  return (product, size) => {
    const key = `${product}-${size}`;
    const known = cache.get(key);
    if (known) return known;
    const price = fetchPrice(product, size);
    cache.set(key, price);
    return price;
  };
}
