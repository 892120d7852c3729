// Applies a move script to a stack's state, and plans the result against its configuration.

const SPARE = "spare";
const typeOf = (address) => address.split("[")[0];
const pair = (ends) => [...ends].sort().join(" ");

/** Maps each address that holds a resource to the address where that resource began. */
function move(stack, script) {
  const addresses = Object.entries(stack.resources).flatMap(([type, count]) =>
    Array.from({ length: count }, (_, index) => `${type}[${index}]`),
  );
  const slots = new Set([...addresses, SPARE]);
  const held = new Map(addresses.map((address) => [address, address]));
  let moves = 0;
  for (const [index, line] of script.split("\n").entries()) {
    const [verb, from, to, ...rest] = line.split("#")[0].trim().split(/\s+/);
    if (verb === "") continue;
    const refuse = (why) => {
      throw new Error(`line ${index + 1}: ${why}`);
    };
    if (verb !== "mv" || to === undefined || rest.length > 0) refuse("expected mv FROM TO");
    if (!held.has(from)) refuse(`${from} holds nothing`);
    if (!slots.has(to)) refuse(`there is no address ${to}`);
    if (held.has(to)) refuse(`${to} is occupied`);
    if (to !== SPARE && typeOf(to) !== typeOf(held.get(from))) refuse(`${to} is of another type`);
    if ((moves += 1) > stack.maxMoves) refuse(`the state lock allows ${stack.maxMoves} moves`);
    held.set(to, held.get(from)).delete(from);
  }
  if (held.has(SPARE)) throw new Error(`${held.get(SPARE)} is left in ${SPARE}, and would be destroyed`);
  return held;
}

/** The live peerings that the plan cuts, by their addresses before the moves. */
export function cuts(stack, script) {
  const held = move(stack, script);
  const wanted = new Set(stack.configured.map((ends) => pair(ends.map((address) => held.get(address)))));
  return stack.live.map(pair).filter((peering) => !wanted.has(peering));
}

export const cost = (stack, script) => cuts(stack, script).length;
