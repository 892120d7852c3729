// Tries every three candidates, and takes those of which two are least likely to be down together.
import known from "./known.mjs";

const domainsOf = new Map();
const exposure = new Map();

export function prepare(hosts) {
  for (const { name } of hosts) domainsOf.set(name, []);
  for (const domain of known.domains) for (const at of domain.members) domainsOf.get(hosts[at].name).push(domain);
  for (const [name, domains] of domainsOf) {
    const rate = domains.reduce((total, domain) => total + domain.rate * domain.reach, 0);
    // One replica goes down with its domain while either of the other two is down by chance.
    exposure.set(name, 2 * known.bystander * rate);
  }
}

export function place(candidates) {
  const domains = candidates.map((name) => domainsOf.get(name));
  const alone = candidates.map((name) => exposure.get(name));
  const together = (a, b) => a.reduce((total, it) => (b.includes(it) ? total + it.rate * it.reach ** 2 : total), 0);
  const pairs = domains.map((a, first) => domains.map((b, second) => (first < second ? together(a, b) : 0)));
  let best = { risk: Infinity };
  for (let a = 0; a < candidates.length; a++) {
    for (let b = a + 1; b < candidates.length; b++) {
      for (let c = b + 1; c < candidates.length; c++) {
        let risk = alone[a] + alone[b] + alone[c] + pairs[a][b] + pairs[a][c] + pairs[b][c];
        if (pairs[a][b] && pairs[a][c]) {
          // The three pairs count the loss of all three replicas three times.
          for (const it of domains[a]) {
            if (domains[b].includes(it) && domains[c].includes(it)) risk -= 2 * it.rate * it.reach ** 3;
          }
        }
        if (risk < best.risk) best = { risk, names: [candidates[a], candidates[b], candidates[c]] };
      }
    }
  }
  return best.names;
}
