// Works out whether each object's owner will keep it, and gives each span of life an arena of its own.
import known from "./known.mjs";

const METHODS = ["DELETE", "GET", "POST", "PUT"];
const PROTOCOLS = ["grpc", "h1", "h2"];
const routes = new Map(known.routes);
const tenants = new Map(known.tenants);
const owners = new Map(known.owners);

export function prepare() {}

export function place({ route, tenant, method, protocol, trace, allocations }) {
  const cases = {
    always: 0,
    tenant: tenants.get(tenant),
    route: routes.get(route),
    trace: trace % 16,
    request: METHODS.indexOf(method) * PROTOCOLS.length + PROTOCOLS.indexOf(protocol),
    commit: 0,
    size: 0,
  };
  const committed = known.commits.map((name) => allocations.some(([site]) => site === name));
  return allocations.map(([site, caller, bytes]) => {
    const { cause, kept, commit, span } = known.subsystems[owners.get(owners.get(site) < 0 ? caller : site)];
    cases.commit = Number(committed[commit]);
    cases.size = Number(bytes > 512);
    return kept.includes(cases[cause]) ? span : 0;
  });
}
