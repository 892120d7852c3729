const IDLE_MS = __IDLE__;

/** Idle connections, in the order in which they became idle. */
export class Shelf {
  #entries = [];
  #host;

  constructor(host) {
    this.#host = host;
  }

  get size() {
    return this.#entries.length;
  }

  put(connection) {
    this.#entries.push({ connection, timer: this.#host.setTimer(() => this.discard(connection), IDLE_MS) });
  }

  take() {
    return this.#remove(__NEXT__);
  }

  /** Closes a connection, if it is here. */
  discard(connection) {
    const at = this.#entries.findIndex((entry) => entry.connection === connection);
    if (at < 0) return false;
    this.#host.close(this.#remove(at));
    return true;
  }

  clear() {
    while (this.size > 0) this.#host.close(this.take());
  }

  #remove(at) {
    const [entry] = this.#entries.splice(at, 1);
    this.#host.clearTimer(entry.timer);
    return entry.connection;
  }
}
