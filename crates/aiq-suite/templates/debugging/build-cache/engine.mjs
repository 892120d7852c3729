import { Disk } from "./disk.mjs";
import { capture, fingerprint, release } from "./outcome.mjs";
import { Records } from "./records.mjs";

export class Engine {
  #disk;
  #rule;
  #records;

  constructor(host, rule, saved) {
    this.#disk = new Disk(host);
    this.#rule = rule;
    this.#records = new Records(saved);
  }

  build(target) {
    return release(this.#outcome(target));
  }

  notify(path) {
    this.#disk.forget(path);
    this.#records.advance();
  }

  save() {
    return this.#records.save();
  }

  #answer(kind, subject) {
    return kind === "need" ? this.#outcome(subject) : { value: this.#disk[kind](subject) };
  }

  #holds({ kind, subject, seen }) {
    return fingerprint(this.#answer(kind, subject)) === seen;
  }

  #outcome(target) {
    const record = this.#records.get(target);
    if (record === undefined) return this.#run(target);
    if (this.#records.isCurrent(record)) return record.outcome;
    const unchanged = record.calls.every((call) => this.#holds(call));
    if (!unchanged) return this.#run(target);
    this.#records.confirm(record);
    return record.outcome;
  }

  #run(target) {
    const calls = new Map();
    const ask = (kind) => (subject) => {
      const outcome = this.#answer(kind, subject);
      const seen = fingerprint(outcome);
      calls.set(`${kind} ${subject}`, { kind, subject, seen });
      return release(outcome);
    };
    const context = { read: ask("read"), list: ask("list"), need: ask("need") };
    const outcome = capture(() => this.#rule(target, context));
    this.#records.put(target, [...calls.values()], outcome);
    return outcome;
  }
}
