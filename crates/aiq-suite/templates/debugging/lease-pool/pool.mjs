import { Shelf } from "./shelf.mjs";
import { failure, Waiters } from "./waiters.mjs";

const MAX_USES = __USES__;

export class Pool {
  #leased = new Set();
  #lost = new WeakSet();
  #uses = new WeakMap();
  #connecting = 0;
  #closed = false;
  #host;
  #max;
  #shelf;
  #waiters;

  constructor(host, max) {
    this.#host = host;
    this.#max = max;
    this.#shelf = new Shelf(host);
    this.#waiters = new Waiters(host);
  }

  acquire(signal, callback) {
    if (this.#closed) return callback(failure("CLOSED"));
    if (signal.aborted) return callback(failure("ABORTED"));
    if (this.#shelf.size > 0) return callback(null, this.#lease(this.#shelf.take()));
    this.#waiters.add(signal, callback);
    return this.#grow();
  }

  lost(connection) {
    if (this.#shelf.discard(connection)) this.#grow();
    else if (this.#leased.has(connection)) this.#lost.add(connection);
  }

  close() {
    this.#closed = true;
    this.#waiters.failAll("CLOSED");
    this.#shelf.clear();
  }

  #lease(connection) {
    this.#leased.add(connection);
    this.#uses.set(connection, (this.#uses.get(connection) ?? 0) + 1);
    let released = false;
    const release = (broken = false) => {
      if (released) return;
      released = true;
      this.#leased.delete(connection);
      if (broken) this.#lost.add(connection);
      this.#offer(connection);
      this.#grow();
    };
    return { connection, release };
  }

  #offer(connection) {
    const spent = this.#lost.has(connection) || this.#uses.get(connection) >= MAX_USES;
    if (this.#closed || spent) this.#host.close(connection);
    else if (this.#waiters.size > 0) this.#waiters.answerOldest(null, this.#lease(connection));
    else this.#shelf.put(connection);
  }

  #grow() {
    while (this.#waiters.size > this.#connecting && this.#leased.size + this.#connecting < this.#max) this.#dial();
  }

  #dial() {
    this.#connecting += 1;
    this.#host.connect((error, connection) => {
      this.#connecting -= 1;
      if (error) this.#waiters.answerOldest(failure("REFUSED"));
      else this.#offer(connection);
      this.#grow();
    });
  }
}
