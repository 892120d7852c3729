// A JavaScript realm with no files, no clock, a seeded Math.random, and the same built-ins in every version of Node.js.
import vm from "node:vm";

/** Runs inside the realm, before the submission, and gives the functions by which the evaluator reaches in. */
function furnish() {
  "use strict";
  const { parse, stringify } = JSON;
  const Text = String;
  const noClock = () => {
    throw new Error("submitted code has no clock");
  };
  Date.now = noClock;
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    apply: noClock,
    construct: (target, parts, made) => (parts.length ? Reflect.construct(target, parts, made) : noClock()),
  });
  let state = 1;
  Math.random = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };

  /** @type {(owner: object, names: string) => void} */
  const remove = (owner, names) => names.split(" ").forEach((name) => Reflect.deleteProperty(owner, name));
  // Each of these can tell the time, or when garbage was collected.
  remove(globalThis, "Intl Temporal Atomics SharedArrayBuffer WeakRef FinalizationRegistry WebAssembly");
  // Node.js 20 lacks these, and a verifier may have that.
  remove(globalThis, "Iterator Float16Array DisposableStack AsyncDisposableStack SuppressedError");
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  remove(iterators, "constructor drop every filter find flatMap forEach map reduce some take toArray");
  remove(Set.prototype, "difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union");
  for (const owner of [Map.prototype, WeakMap.prototype]) remove(owner, "getOrInsert getOrInsertComputed");
  for (const owner of [Object, Map, Array, Promise, RegExp, Error, JSON, Math, Uint8Array]) {
    remove(owner, "groupBy fromAsync try withResolvers escape isError rawJSON isRawJSON f16round sumPrecise");
    remove(owner, "fromBase64 fromHex");
  }
  remove(Uint8Array.prototype, "setFromBase64 setFromHex toBase64 toHex");
  remove(ArrayBuffer.prototype, "detached transfer transferToFixedLength");
  remove(DataView.prototype, "getFloat16 setFloat16");

  /** JSON would give `{}` for these. */
  const plain = (/** @type {any} */ value) => {
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set || ArrayBuffer.isView(value) ? Array.from(/** @type {any} */ (value)) : value;
  };
  const show = (/** @type {any} */ value) => {
    try {
      if (value instanceof Error) return Text(value.stack).replace(/\n +at .*\(?(node|file|evalmachine)[:.].*/g, "");
      return Text(typeof value === "object" ? stringify(value, (_, part) => plain(part)) : value);
    } catch {
      return "[cannot be shown]";
    }
  };
  let printed = "";
  const print = (/** @type {unknown[]} */ ...parts) => {
    if (printed.length < 20_000) printed += Text(parts.map(show).join(" ")) + "\n";
  };
  Object.assign(console, { log: print, error: print, warn: print, info: print, debug: print });

  /** @type {(exports: any, name: string, parts: string) => string} */
  const call = (exports, name, parts) => {
    try {
      if (typeof exports[name] !== "function") return `!the module exports no function called ${name}`;
      const result = exports[name](...parse(parts));
      if (result instanceof Promise) return `!${name} returned a promise, and must not be async`;
      return "=" + (stringify(plain(result)) ?? "null");
    } catch (error) {
      return "!" + show(error);
    }
  };
  return { call, show, printed: () => printed };
}

/** A realm's globals are slow to look up, unless they are also declared. */
const SHORTCUTS = "Array, Boolean, Float64Array, Int32Array, JSON, Map, Math, Number, Object, Set, String, Uint8Array";

export function createRealm() {
  const context = vm.createContext(Object.create(null), { codeGeneration: { strings: false, wasm: false } });
  const inside = /** @type {ReturnType<typeof furnish>} */ (vm.runInContext(`(${furnish})()`, context));
  vm.runInContext(`const shortcuts = { ${SHORTCUTS} };`, context);
  vm.runInContext(`delete globalThis.${SHORTCUTS.replaceAll(", ", ", delete globalThis.")}`, context);
  vm.runInContext(`const { ${SHORTCUTS} } = shortcuts; Object.assign(globalThis, shortcuts);`, context);
  return { context, inside };
}
