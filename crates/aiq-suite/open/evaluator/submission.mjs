// Runs submitted modules in a realm of their own, which has no files, no clock and a seeded Math.random.
// Only strings pass in or out, so the submission never holds an object of the evaluator.
import { posix } from "node:path";
import vm from "node:vm";

export const MOST_BYTES = 100_000;

/** Runs inside the realm, before the submission, and gives the functions by which the evaluator reaches in. */
function furnish() {
  "use strict";
  const { parse, stringify } = JSON;
  const Text = String;
  const lines = /** @type {string[]} */ ([]);
  const noClock = () => {
    throw new Error("submitted code has no clock");
  };
  const print = (/** @type {unknown[]} */ ...parts) => {
    if (lines.length < 200) lines.push(parts.map((it) => (typeof it === "string" ? it : stringify(it))).join(" "));
  };
  let state = 1;
  Math.random = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
  Date.now = noClock;
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    apply: noClock,
    construct: (target, parts, made) => (parts.length ? Reflect.construct(target, parts, made) : noClock()),
  });
  // Each of these can tell the time, or when garbage was collected.
  for (const name of ["Intl", "Temporal", "Atomics", "SharedArrayBuffer", "WeakRef", "FinalizationRegistry"]) {
    Reflect.deleteProperty(globalThis, name);
  }
  Object.assign(console, { log: print, error: print, warn: print, info: print });

  const describe = (/** @type {any} */ error) => {
    try {
      return Text(error?.stack ?? error);
    } catch {
      return "an error that cannot be printed";
    }
  };
  /** @type {(exports: any, name: string, parts: string) => string} */
  const call = (exports, name, parts) => {
    try {
      return "=" + (stringify(exports[name](...parse(parts))) ?? "null");
    } catch (error) {
      return "!" + describe(error);
    }
  };
  return { call, describe, printed: () => describe(lines.splice(0).join("\n")) };
}

/** A realm's globals are slow to look up, unless they are also declared. */
const SHORTCUTS = "Array, Boolean, Float64Array, Int32Array, JSON, Map, Math, Number, Object, Set, String, Uint8Array";

/**
 * @param {(path: string) => string} readFile Gives the text of a file of the workspace.
 * @param {string} entry The module that the task names, or its text file.
 * @param {Faults} faults Collects what went wrong in calls.
 * @returns {Promise<Submission>}
 */
export async function open(readFile, entry, faults) {
  let bytes = 0;
  const read = (/** @type {string} */ path) => {
    if (!path.startsWith("src/")) throw `${path} cannot be used: only files under src/ are submitted`;
    let text;
    try {
      text = readFile(path);
    } catch {
      throw `${path} cannot be read`;
    }
    bytes += Buffer.byteLength(text);
    if (bytes > MOST_BYTES) throw `${entry} and what it imports are larger than ${MOST_BYTES} bytes`;
    return text;
  };
  const another = () => open(readFile, entry, faults);
  if (!entry.endsWith(".mjs")) return { text: read(entry), call: () => null, another };

  const context = vm.createContext(Object.create(null), { codeGeneration: { strings: false, wasm: false } });
  const inside = vm.runInContext(`(${furnish})()`, context);
  vm.runInContext(`const shortcuts = { ${SHORTCUTS} };`, context);
  vm.runInContext(`delete globalThis.${SHORTCUTS.replaceAll(", ", ", delete globalThis.")}`, context);
  vm.runInContext(`const { ${SHORTCUTS} } = shortcuts; Object.assign(globalThis, shortcuts);`, context);

  const modules = /** @type {Map<string, vm.SourceTextModule>} */ (new Map());
  const importModuleDynamically = () => {
    throw "submitted code cannot use import()";
  };
  const compile = (/** @type {string} */ path) => {
    const known = modules.get(path);
    if (known) return known;
    const source = path.endsWith(".json") ? `export default ${read(path)}` : read(path);
    const module = new vm.SourceTextModule(source, { context, identifier: path, importModuleDynamically });
    modules.set(path, module);
    return module;
  };
  let exports = {};
  try {
    const main = compile(entry);
    await main.link((name, { identifier }) => {
      if (!name.startsWith(".")) throw `${identifier} imports ${name}, but submitted code has only its own files`;
      return compile(posix.join(posix.dirname(identifier), name));
    });
    await main.evaluate();
    exports = main.namespace;
  } catch (error) {
    throw typeof error === "string" ? error : `${entry} does not load: ${inside.describe(error)}`;
  }
  faults.printers.push(inside.printed);

  /** @type {Submission["call"]} */
  const call = (name, ...parts) => {
    const reply = inside.call(exports, name, JSON.stringify(parts));
    if (reply[0] === "=") return JSON.parse(reply.slice(1));
    faults.first ??= reply.slice(1);
    faults.count++;
    return null;
  };
  return { text: "", call, another };
}
