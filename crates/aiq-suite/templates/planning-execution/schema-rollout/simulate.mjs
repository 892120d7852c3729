function demand(holds, reason) {
  if (!holds) throw new Error(reason);
}

/** The columns that a release reads, writes, and leaves null in its inserts. */
function usage(sql, columns) {
  const used = { reads: [], writes: [], omits: [] };
  for (const statement of sql) {
    const words = new Set(statement.match(/\w+/g));
    for (const column of columns.filter(({ table }) => words.has(table))) {
      if (words.has("INSERT")) (words.has(column.name) ? used.writes : used.omits).push(column);
      else if (words.has(column.name)) used.reads.push(column);
    }
  }
  return used;
}

/** The stage of each action, counted from 1. */
function stagesOf(plan, actions) {
  demand(Array.isArray(plan) && plan.every(Array.isArray), "a plan is a list of lists");
  const stages = new Map();
  plan.forEach((stage, index) => {
    const locks = stage.flatMap((action) => {
      demand(actions.includes(action) && !stages.has(action), `${action} is unknown or repeated`);
      stages.set(action, index + 1);
      const [verb, subject] = action.split(/[ .]/);
      return verb === "backfill" ? [verb, subject] : [subject];
    });
    demand(new Set(locks).size === locks.length, `stage ${index + 1} has actions that exclude each other`);
  });
  for (const action of actions) demand(stages.has(action), `the plan lacks ${action}`);
  return stages;
}

/** The number of stages. Throws if the plan is unsafe. */
export function simulate({ renames, releases }, plan) {
  const deploy = ({ service, version }, ahead = 0) => `deploy ${service} ${version + ahead}`;
  const later = releases.filter(({ service }, index) => releases[index - 1]?.service === service);
  const changes = ({ table, old, new: next }) => [
    ...["add", "backfill", "require"].map((verb) => `${verb} ${table}.${next}`),
    ...["relax", "drop"].map((verb) => `${verb} ${table}.${old}`),
  ];
  const stages = stagesOf(plan, [...later.map((release) => deploy(release)), ...renames.flatMap(changes)]);

  // Each property of a column holds from one stage to another, both included.
  const columns = renames.flatMap((rename) => {
    const { table } = rename;
    const [add, backfill, require, relax, drop] = changes(rename).map((action) => stages.get(action));
    const inOrder = add < backfill && backfill < require && backfill < drop && relax < drop;
    demand(inOrder, `the actions on ${table}.${rename.old} are out of order`);
    return [
      { table, name: rename.old, exists: [0, drop - 1], notNull: [0, relax], complete: [0, Infinity], needed: backfill },
      { table, name: rename.new, exists: [add + 1, Infinity], notNull: [require, Infinity], complete: [backfill + 1, Infinity], needed: require },
    ];
  });
  const runs = releases.map((release) => {
    const [from, replaced] = [stages.get(deploy(release)) ?? 0, stages.get(deploy(release, 1)) ?? Infinity];
    const id = `${release.service} ${release.version}`;
    demand(from < replaced, `${id} is deployed out of order`);
    return { id, from, to: replaced + 1, ...usage(release.sql, columns) };
  });
  for (const { id, from, to, omits } of runs) {
    for (const { table, name, notNull, complete } of omits) {
      demand(to < notNull[0] || from > notNull[1], `${id} inserts a null into ${table}.${name}`);
      if (to >= complete[0] - 1) complete[1] = Math.min(complete[1], from - 1);
    }
  }
  for (const { id, from, to, reads, writes } of runs) {
    const covers = ([first, last]) => first <= from && to <= last;
    for (const it of [...reads, ...writes]) demand(covers(it.exists), `${id} finds no ${it.table}.${it.name}`);
    for (const it of reads) demand(covers(it.complete), `${id} reads an incomplete ${it.table}.${it.name}`);
  }
  for (const it of columns) demand(it.needed <= it.complete[1], `${it.table}.${it.name} is incomplete in stage ${it.needed}`);
  return plan.length;
}
