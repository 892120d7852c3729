import { readFileSync } from "node:fs";

const config = (name) => JSON.parse(readFileSync(new URL(`../config/${name}.json`, import.meta.url), "utf8"));
const REJECTED = Symbol("rejected");

export const routes = config("routes");

/** Gives `submit(route, order)`, which returns the set of tables written. Writes are never rolled back. */
export async function start(environment) {
  const bindings = Object.entries({ ...config("base"), ...config(environment) });
  const folders = new Set(bindings.map(([, binding]) => binding.split("#")[0]));
  const open = async (folder) => [folder, await import(`../services/${folder}/handlers.mjs`)];
  const services = new Map(await Promise.all([...folders].map(open)));
  const handlers = new Map();
  for (const [topic, binding] of bindings) {
    const [folder, name] = binding.split("#");
    handlers.set(topic, services.get(folder)[name]);
  }

  return function submit(route, request) {
    const written = new Set();
    const bus = {
      write: (table) => written.add(table),
      call: (topic, order) => handlers.get(topic)(order, bus),
      send: (topic, order) => bus.attempt(topic, { ...order }),
      attempt(topic, order) {
        try {
          bus.call(topic, order);
        } catch (error) {
          if (error !== REJECTED) throw error;
        }
      },
      reject() {
        throw REJECTED;
      },
    };
    const order = {};
    for (const [field, [least, most]] of Object.entries(routes[route].accepts)) {
      const cents = request?.[field];
      if (!Number.isInteger(cents) || cents < least || cents > most) return written;
      order[field] = cents;
    }
    bus.attempt(routes[route].topic, order);
    return written;
  };
}
