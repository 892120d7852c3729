// Loads submitted modules into a realm of their own.
// Only strings pass in or out, so the submission never holds an object of the evaluator.
import { posix } from "node:path";
import vm from "node:vm";

import { createRealm } from "./realm.mjs";

export const MOST_BYTES = 100_000;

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
    const text = readFile(path);
    bytes += Buffer.byteLength(text);
    if (bytes > MOST_BYTES) throw `with ${path}, the submission is larger than ${MOST_BYTES} bytes`;
    return text;
  };
  const another = () => open(readFile, entry, faults);
  if (!entry.endsWith(".mjs")) return { text: read(entry), call: () => null, another };

  const { context, inside } = createRealm();
  faults.printers.push(inside.printed);
  const modules = /** @type {Map<string, vm.SourceTextModule>} */ (new Map());
  const importModuleDynamically = () => {
    throw "submitted code cannot use import()";
  };
  const compile = (/** @type {string} */ path) => {
    const known = modules.get(path);
    if (known) return known;
    const source = path.endsWith(".json") ? `export default ${read(path)}` : read(path);
    try {
      const module = new vm.SourceTextModule(source, { context, identifier: path, importModuleDynamically });
      modules.set(path, module);
      return module;
    } catch (error) {
      throw `${path} does not parse: ${inside.show(error).split("\n")[0]}. node --check shows where`;
    }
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
    throw typeof error === "string" ? error : `${entry} does not load: ${inside.show(error)}`;
  }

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
