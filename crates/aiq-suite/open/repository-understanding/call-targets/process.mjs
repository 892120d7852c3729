// Classes come in unlabelled stacks, with one for each role. Modules, locator keys and nicknames each belong to a stack,
// and an attribute stays in its object's stack, leads to that stack's standby, or always leads to the same one.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Resolve dynamic calls to their targets";

const ROLES = Object.entries({
  Cache: "evict peek warm",
  Client: "fetch post stream",
  Codec: "decode encode sniff",
  Index: "match rank rebuild",
  Lock: "acquire release renew",
  Queue: "ack drain push",
  Store: "load purge save",
  Writer: "append flush rotate",
}).map(([name, methods]) => ({ name, methods: list(methods) }));
const DECORATORS = list("atomic audited batched cached deferred guarded retried timed traced");
const PLAIN_NAMES = list("backend current dep handle impl inner item obj other ref res source target tmp");
/** The chances that an object is of the stack its origin suggests, is named after its stack, and has a setter called. */
const CHANCES = { usual: 0.88, nicknamed: 0.22, hinted: 0.2 };

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const count = byLevel(level, [5, 7, 9, 10, 11]);
  const size = byLevel(level, [120, 180, 240, 280, 320]);
  const words = random.words(size * 3 + 700);
  const name = () => words.pop() ?? "";
  const anyStack = () => random.int(0, count - 1);
  const libraries = times(count, () => `lib${name()}`);
  const bases = ROLES.map((role) => ({ name: `Base${role.name}`, parent: null, wraps: null, methods: role.methods }));
  const byRole = ROLES.map((role, at) => {
    const extras = times(4, () => `set_${name()}`);
    return times(count, (stack) => {
      const wraps = libraries[random.chance(0.6) ? stack : anyStack()];
      const extra = random.pick(extras);
      const methods = [...random.sample(role.methods, random.int(2, 3)).sort(), extra];
      return {
        name: name().replace(/^./, (first) => first.toUpperCase()) + role.name,
        parent: bases[at].name,
        wraps,
        methods,
        extra,
      };
    });
  });
  const ring = random.shuffled(times(count, (at) => at));
  const standby = times(count, (stack) => ring[(ring.indexOf(stack) + 1) % count]);
  const modules = random.sample(SERVICES, size / 10).flatMap((area) => {
    const usual = anyStack();
    return times(10, () => {
      const stack = random.chance(0.5) ? usual : anyStack();
      const imports = random.sample(byRole, 3).map((classes) => classes[random.chance(0.35) ? stack : anyStack()].name);
      return { path: `${area}/${name()}.py`, imports: imports.sort(), stack };
    });
  });
  // Most keys were registered by a module, whose name they still carry, and give that module's stack.
  const keys = random.shuffled(modules).map(({ path, stack }) => {
    const [word, given] = random.chance(0.6) ? [path.split(/[/.]/)[1], stack] : [name(), anyStack()];
    return { name: `${random.pick(list("app ext svc"))}.${word}`, stack: given };
  });
  const attributes = times(size, () => ({
    name: name(),
    role: random.int(0, ROLES.length - 1),
    leads: list("same standby fixed")[random.weighted([5, 3, 2])],
    stack: anyStack(),
  }));
  const nicknames = times(count, () => times(40, name));
  // Under one decorator the locator hands out standbys, and under another the callers do.
  const [forKeys, forCallers] = random.sample(DECORATORS, 2);
  return { bases, byRole, standby, modules, keys, attributes, nicknames, forKeys, forCallers };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ byRole, standby, modules, keys, attributes, nicknames, forKeys, forCallers }) => ({
  byRole,
  standby,
  origins: Object.fromEntries([...modules.map((it) => [it.path, it.stack]), ...keys.map((it) => [it.name, it.stack])]),
  attributes: Object.fromEntries(attributes.map(({ name, leads, stack }) => [name, leads === "fixed" ? stack : leads])),
  nicknames,
  forKeys,
  forCallers,
  chances: CHANCES,
});

/**
 * The lines that lead from a parameter or the locator to one object.
 * @param {World} world
 * @param {Random} random
 * @param {{ home: number, decorators: string[], taken: Set<string> }} scope
 * @param {number} hops
 */
function chain({ byRole, standby, keys, attributes, nicknames, forKeys, forCallers }, random, scope, hops) {
  const key = random.chance(0.5) ? keys[random.zipf(keys.length, 0.5)] : null;
  let stack = key?.stack ?? scope.home;
  if (scope.decorators.includes(key ? forKeys : forCallers)) stack = standby[stack];
  if (!random.chance(CHANCES.usual)) stack = random.pick(standby);
  const fresh = () => {
    let name = random.pick(random.chance(CHANCES.nicknamed) ? nicknames[stack] : PLAIN_NAMES);
    while (scope.taken.has(name)) name += "_";
    scope.taken.add(name);
    return name;
  };
  let variable = fresh();
  let role = random.int(0, ROLES.length - 1);
  const parameters = key ? [] : [variable];
  const lines = key ? [`${variable} = locate('${key.name}', '${ROLES[role].name.toLowerCase()}')`] : [];
  for (let hop = 0; ; hop++) {
    if (random.chance(CHANCES.hinted)) lines.push(`${variable}.${byRole[role][stack].extra}()`);
    if (hop === hops) return { parameters, lines, variable, role, stack };
    const attribute = attributes[random.zipf(attributes.length, 0.6)];
    if (attribute.leads !== "same") stack = attribute.leads === "fixed" ? attribute.stack : standby[stack];
    role = attribute.role;
    const source = `${variable}.${attribute.name}`;
    if (random.chance(0.85)) variable = fresh();
    lines.push(`${variable} = ${source}`);
  }
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const sites = times(part === "sample" ? 700 : 2000, () => {
    const module = random.pick(world.modules);
    const decorators = DECORATORS.filter(() => random.chance(0.15));
    const scope = { home: module.stack, decorators, taken: new Set() };
    const main = chain(world, random, scope, random.weighted([3, 5, 2]));
    const other = chain(world, random, scope, random.int(0, 1));
    const body = random.shuffled([main, other].flatMap(({ lines }) => lines.map(() => lines))).map((it) => it.shift());
    const method = random.pick(ROLES[main.role].methods);
    const receiver = world.byRole[main.role][main.stack];
    const code = [
      ...decorators.map((name) => `@${name}`),
      `def run(${[...main.parameters, ...other.parameters].sort().join(", ")}):`,
      ...[...body, `return ${main.variable}.${method}(${other.variable})`].map((line) => `  ${line}`),
    ];
    return { module: module.path, code, target: receiver.methods.includes(method) ? receiver.name : receiver.parent };
  });
  const classes = [...world.bases, ...world.byRole.flat()].map(({ name, parent, wraps, methods }) => ({
    name,
    parent,
    wraps,
    methods,
  }));
  return {
    classes: classes.sort((a, b) => (a.name < b.name ? -1 : 1)),
    modules: world.modules.map(({ path, imports }) => ({ path, imports })),
    sites,
  };
}
