import { answer, report, text } from "./harness.mjs";

// The scope gate keeps the entitlements and the list of tenants as they were minted.
const table = (path) => text(path).trim().split("\n").map((line) => line.split(","));

/** The bits of `names`, where `bits` maps each known name to its own. */
function mask(names, bits) {
  return names.reduce((all, name) => {
    if (!bits.has(name)) throw new Error(`${name} is not a permission`);
    return all | bits.get(name);
  }, 0n);
}

function judge([tenant, limit]) {
  const roles = answer(`out/${tenant}.json`);
  if (!Array.isArray(roles)) return "not a list of roles";
  if (roles.length > Number(limit)) return `${roles.length} roles, and ${limit} are allowed`;
  const [[, ...permissions], ...rows] = table(`entitlements/${tenant}.csv`);
  const bits = new Map(permissions.toReversed().map((name, at) => [name, 1n << BigInt(at)]));
  const held = new Map(rows.map(([user]) => [user, 0n]));
  for (const role of roles) {
    const granted = mask(role.permissions, bits);
    for (const user of role.users) {
      if (!held.has(user)) return `${user} is not a user`;
      held.set(user, held.get(user) | granted);
    }
  }
  const wrong = rows.filter((row) => held.get(row[0]) !== BigInt(`0b${row.slice(1).join("")}`));
  return wrong.length === 0 || `${wrong.length} users have missing or extra permissions`;
}

await report(Object.fromEntries(table("tenants.csv").slice(1).map((row) => [row[0], () => judge(row)])));
