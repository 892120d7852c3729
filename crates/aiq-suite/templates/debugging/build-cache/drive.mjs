import { posix } from "node:path";
import { input, load, reportEach } from "./harness.mjs";

function caught(action) {
  try {
    return action();
  } catch (error) {
    return `failed: ${error.message}`;
  }
}

function scribble(value) {
  if (!Array.isArray(value)) return;
  value.forEach(scribble);
  value.push("scribbled");
}

const steps = {
  read: ({ read }, path) => read(path),
  list: ({ list }, path) => list(path),
  need: ({ need }, target) => need(target),
  try: ({ need }, target) => caught(() => need(target)),
  size: ({ read }, path) => read(path)?.length ?? 0,
  follow: ({ read, need }, path) => need(read(path)),
  keys: ({ read }, path) => ({ keys: Object.fromEntries(read(path).split(",").map((key) => [key, true])) }),
  spoil: ({ need }, target) => scribble(need(target)) ?? null,
  lint({ read }, path) {
    if (read(path)?.startsWith("bad")) throw new Error(read(path));
    return null;
  },
};

const within = (path, folder) => folder === "." || `${path}/`.startsWith(`${folder}/`);

await reportEach(input("sessions.json"), async ({ rules, events }) => {
  const { Engine } = await load("src/engine.mjs");
  const files = new Map();
  const builds = [];
  let [ran, asked, repeated] = [[], [], 0];
  const counted = (kind, reply) => (path) => {
    repeated += asked.some((it) => it.kind === kind && it.path === path);
    asked.push({ kind, path });
    return reply(path);
  };
  const names = (folder) => {
    const below = [...files.keys()].filter((path) => path !== folder && within(path, folder));
    return [...new Set(below.map((path) => path.slice(folder === "." ? 0 : folder.length + 1).split("/")[0]))];
  };
  const host = { read: counted("read", (path) => files.get(path) ?? null), list: counted("list", names) };
  const rule = (target, context) => {
    ran.push(target);
    return rules[target].map(([step, subject]) => steps[step](context, subject));
  };
  let engine = new Engine(host, rule);
  for (const [event, subject, text] of events) {
    if (event === "put") files.set(subject, text);
    if (event === "remove") files.delete(subject);
    if (event === "notify") {
      const changed = posix.join(subject, ".").replace(/\/$/, "");
      asked = asked.filter(({ path }) => !within(path, changed) && !within(changed, path));
      engine.notify(subject);
    }
    if (event === "restart") {
      asked = [];
      engine = new Engine(host, rule, JSON.parse(JSON.stringify(engine.save())));
    }
    if (event === "build") {
      const value = structuredClone(caught(() => engine.build(subject)));
      builds.push({ value, ran: ran.sort(), repeated });
      [ran, repeated] = [[], 0];
    }
  }
  return builds;
});
