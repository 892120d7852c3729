export class Cache {
  #entries = new Map();

  constructor({ now, capacity, ttl }) {
    Object.assign(this, { now, capacity, ttl });
  }

  get(key) {
    const entry = this.#entries.get(key);
    if (entry === undefined) return undefined;
    if (this.now() - entry.time >= this.ttl) {
      this.#entries.delete(key);
      return undefined;
    }
    this.#entries.set(key, { value: entry.value, time: this.now() });
    return entry.value;
  }

  set(key, value) {
    this.#entries.set(key, { value, time: this.now() });
    if (this.#entries.size > this.capacity) this.#entries.delete(this.#entries.keys().next().value);
  }
}
