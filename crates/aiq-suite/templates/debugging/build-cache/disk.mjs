import { posix } from "node:path";

const normal = (path) => posix.normalize(path).replace(/\/$/, "");
const within = (path, folder) => folder === "." || path === folder || path.startsWith(`${folder}/`);

function cached(cache, path, ask) {
  if (!cache.has(path)) cache.set(path, ask(path));
  return cache.get(path);
}

export class Disk {
  #host;
  #texts = new Map();
  #listings = new Map();

  constructor(host) {
    this.#host = host;
  }

  read(path) {
    let text = cached(this.#texts, normal(path), (file) => this.#host.read(file));
    // #if UNIX_LINES
    text &&= text.replaceAll("\r\n", "\n");
    // #end
    return text;
  }

  list(path) {
    const names = cached(this.#listings, normal(path), (folder) => this.#host.list(folder));
    return names.filter((name) => !name.endsWith("__SCRATCH__")).sort();
  }

  forget(path) {
    const changed = normal(path);
    for (const file of this.#texts.keys()) {
      if (within(file, changed)) this.#texts.delete(file);
    }
    for (const folder of this.#listings.keys()) {
      if (within(folder, changed) || within(changed, folder)) this.#listings.delete(folder);
    }
  }
}
