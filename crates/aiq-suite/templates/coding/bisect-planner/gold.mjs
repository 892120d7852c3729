import { History } from "./history.mjs";

// Gives each branch the rank at which it is cut off, using only the ranks in `allowed`.
// A branch's mask holds the ranks that show from above, and no two branches may show the same one.
function assign(masks, allowed) {
  const left = [...masks];
  const ranks = [];
  let open = left.length;
  for (let rest = allowed; rest > 0 && open > 0; ) {
    const bit = 1 << (31 - Math.clz32(rest));
    rest -= bit;
    const largest = left.indexOf(Math.max(...left));
    if (left[largest] >= 2 * bit) return null;
    if (left[largest] < bit) {
      ranks[largest] = bit;
      open -= 1;
    }
    left[largest] = Math.max(left[largest] - bit, -1);
  }
  return open === 0 ? ranks : null;
}

function rank(group) {
  const masks = group.branches.map(rank);
  const width = 32 - Math.clz32(Math.max(0, ...masks)) + masks.length;
  let allowed = 2 ** width - 1;
  for (let bit = 2 ** (width - 1); bit >= 1; bit /= 2) {
    if (assign(masks, allowed - bit)) allowed -= bit;
  }
  assign(masks, allowed).forEach((value, place) => {
    group.branches[place].rank = value;
  });
  return allowed;
}

function decide(top) {
  const live = [top];
  for (const group of live) live.push(...group.branches.filter((branch) => !branch.cut));
  if (live.length === 1) return { culprits: top.members };
  const next = live.slice(1).reduce((best, group) => (group.rank > best.rank ? group : best));
  next.cut = true;
  return { build: next.id, good: decide(top), bad: decide(next) };
}

export function plan({ commits, good, bad }) {
  const history = new History(commits);
  const cleared = history.ancestry(...good);
  const ancestries = bad.map((id) => history.ancestry(id));
  const tickets = new Map();
  const inherited = (id) => {
    if (!tickets.has(id)) {
      const above = history.parents(id).map(inherited);
      const all = (key) => [...new Set(history.trailers(id, key).concat(...above.map((it) => it[key])))];
      tickets.set(id, { "__BREAKS__": all("__BREAKS__"), "__FIXES__": all("__FIXES__") });
    }
    return tickets.get(id);
  };
  const broken = (id) => inherited(id)["__BREAKS__"].some((it) => !inherited(id)["__FIXES__"].includes(it));
  const buildable = (id) => !history.trailers(id, "__SKIP_KEY__").includes("__SKIP_VALUE__") && !broken(id);
  const gather = (id) => {
    const group = { id, members: [id], branches: [] };
    for (const member of group.members) {
      for (const parent of history.parents(member).filter((it) => !cleared.has(it))) {
        if (buildable(parent)) group.branches.push(gather(parent));
        else group.members.push(parent);
      }
    }
    return group;
  };
  const top = gather(bad.find((id) => ancestries.every((ancestry) => ancestry.has(id))));
  rank(top);
  return decide(top);
}
