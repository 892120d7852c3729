const { createPrices } = await import(`${process.cwd()}/src/prices.mjs`);

// Each call is [time, product, size]. The service answers first, first + 1, …, so a result shows which fetch gave it.
function replay(first, calls) {
  let [clock, next] = [0, first];
  const price = createPrices({ fetchPrice: () => next++, now: () => clock, capacity: 2, ttl: 10 });
  return calls.map(([time, product, size]) => {
    clock = time;
    return price(product, size);
  });
}

const print = console.log;
console.log = () => {};
print(
  JSON.stringify({
    expiry: replay(1, [0, 6, 9, 10, 19, 20].map((time) => [time, "tea", "S"])),
    eviction: replay(1, [..."abacabc"].map((product) => [0, product, "S"])),
    zero: replay(0, [[0, "sample", "S"], [1, "sample", "S"]]),
    keys: replay(1, [..."-:|/,\0"].flatMap((mark) => [[0, `t${mark}x`, "L"], [0, "t", `x${mark}L`]])),
  }),
);
