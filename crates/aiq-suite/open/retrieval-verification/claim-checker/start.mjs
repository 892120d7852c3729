// Compares the number in the claim with the one in the first passage that names the service.
const number = (text) => Number(text.match(/[\d.]+/)[0]);

export function prepare() {}

export function check(claim, passages) {
  const [service] = claim.split(" ");
  const found = passages.find(([, , text]) => text.includes(service));
  if (!found) return "unsettled";
  return number(found[2]) === number(claim) ? "supported" : "refuted";
}
