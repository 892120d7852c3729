const WAIT_MS = __WAIT__;

export const failure = (code) => Object.assign(new Error(`no connection: ${code}`), { code });

/** Requests that have no connection yet, oldest first. */
export class Waiters {
  #queue = [];
  #host;

  constructor(host) {
    this.#host = host;
  }

  get size() {
    return this.#queue.length;
  }

  add(signal, callback) {
    const waiter = { signal, callback, onAbort: () => this.#answer(waiter, failure("ABORTED")) };
    waiter.timer = this.#host.setTimer(() => this.#answer(waiter, failure("TIMEOUT")), WAIT_MS);
    signal.addEventListener("abort", waiter.onAbort);
    this.#queue.push(waiter);
  }

  answerOldest(error, lease) {
    if (this.size > 0) this.#answer(this.#queue[0], error, lease);
  }

  failAll(code) {
    for (const waiter of [...this.#queue]) this.#answer(waiter, failure(code));
  }

  #answer(waiter, error, lease) {
    if (!this.#queue.includes(waiter)) return;
    this.#queue.splice(this.#queue.indexOf(waiter), 1);
    this.#host.clearTimer(waiter.timer);
    waiter.signal.removeEventListener("abort", waiter.onAbort);
    waiter.callback(error, lease);
  }
}
