import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";

const absolute = (path) => posix.resolve("/", path);
const apart = (one, other) => posix.relative(one, other).startsWith("..");

export class Engine {
  constructor(host, rule, saved = {}) {
    Object.assign(this, { host, rule, past: structuredClone(saved), asked: [], fresh: new Set() });
  }

  ask(kind, path) {
    let known = this.asked.find((it) => it.kind === kind && it.path === path);
    if (!known) this.asked.push((known = { kind, path, reply: this.host[kind](path.slice(1) || ".") }));
    return known.reply;
  }

  look(kind, subject) {
    if (kind === "need") return this.refresh(subject);
    let value = this.ask(kind, absolute(subject));
    if (kind === "list") value = value.filter((name) => !name.endsWith("__SCRATCH__")).sort();
    // #if UNIX_LINES
    if (typeof value === "string") value = value.split("\r\n").join("\n");
    // #end
    return [true, value];
  }

  refresh(target) {
    const same = ([kind, subject, reply]) => isDeepStrictEqual(this.look(kind, subject), reply);
    if (!this.fresh.has(target) && !this.past[target]?.trace.every(same)) {
      const trace = [];
      const call = (kind) => (subject) => {
        const reply = this.look(kind, subject);
        trace.push([kind, subject, reply]);
        return Engine.open(reply);
      };
      try {
        const value = this.rule(target, { read: call("read"), list: call("list"), need: call("need") });
        this.past[target] = { trace, reply: [true, value] };
      } catch (error) {
        this.past[target] = { trace, reply: [false, error.message] };
      }
    }
    this.fresh.add(target);
    return this.past[target].reply;
  }

  static open([ok, payload]) {
    if (ok) return structuredClone(payload);
    throw new Error(payload);
  }

  build(target) {
    return Engine.open(this.refresh(target));
  }

  notify(spelling) {
    const changed = absolute(spelling);
    this.asked = this.asked.filter(({ path }) => apart(path, changed) && apart(changed, path));
    this.fresh.clear();
  }

  save() {
    return this.past;
  }
}
