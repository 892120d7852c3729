const DAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const seconds = (time) => Date.parse(time) / 1000;

function demand(holds, reason) {
  if (!holds) throw new Error(reason);
}

function isSlot(team, at) {
  const local = new Date((at - seconds(`1970-01-01T00:00:00${team.utcOffset}`)) * 1000);
  const [date, time] = local.toISOString().split("T");
  const open = team.days.includes(DAYS[local.getUTCDay()]) && date !== team.freeze;
  return open && team.slots.some((slot) => time === `${slot}:00.000Z`);
}

function settled({ team, ttl, clientCache, lower, point }) {
  const expiries = lower === undefined ? [point + ttl] : [lower + ttl, point + team.lowTtl];
  return Math.max(...expiries) + team.publishMinutes * 60 + clientCache;
}

function isInGrace({ team, ttl, clientCache, lower, point }) {
  if (lower === undefined || team.graceMinutes === null) return true;
  const late = point - (lower + team.publishMinutes * 60 + ttl + clientCache);
  return late >= 0 && late <= team.graceMinutes * 60;
}

/** The number of overruns. Throws if the plan breaks a rule. */
export function simulate(site, plan) {
  demand(Array.isArray(plan), "a plan is a list");
  const teams = new Map(site.teams.map((team) => [team.id, { ...team, used: new Set() }]));
  const records = new Map(site.names.map((it) => [it.name, { ...it, team: teams.get(it.team) }]));
  for (const { at: time, action, name } of plan) {
    const [record, at] = [records.get(name), seconds(time)];
    demand(record && ["lower", "point"].includes(action), `${action} ${name} is unknown`);
    demand(!(action in record), `${action} ${name} is repeated`);
    demand(/(Z|[+-]\d\d:?\d\d)$/i.test(time) && at >= seconds(site.start), `${time} is no time from the start on`);
    demand(isSlot(record.team, at) && !record.team.used.has(at), `${record.team.id} has no free slot at ${time}`);
    record.team.used.add(at);
    record[action] = at;
  }
  for (const { name, lower, point, ready, after } of records.values()) {
    demand(point !== undefined, `${name} is never pointed`);
    demand(lower === undefined || lower < point, `${name} is lowered after it is pointed`);
    demand(isInGrace(records.get(name)), `${name} is pointed outside its grace`);
    demand(point >= seconds(ready), `${name} is pointed before its host is ready`);
    demand(!after || point >= settled(records.get(after)), `${name} is pointed before ${after} has settled`);
  }
  return [...records.values()].filter((it) => settled(it) + it.drainMinutes * 60 > seconds(it.leaseEnds)).length;
}
