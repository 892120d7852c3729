/** Each event only records a fact. One pass then brings everything into line, under a single timer. */
export class Pool {
  waiting = [];
  idle = [];
  leased = [];
  dials = 0;

  constructor(host, max) {
    Object.assign(this, { host, max });
  }

  acquire(signal, callback) {
    const wake = () => this.settle();
    signal.addEventListener("abort", wake);
    this.waiting.push({ signal, wake, callback, until: this.host.now() + __WAIT__ });
    wake();
  }

  lost(connection) {
    for (const slot of [...this.idle, ...this.leased]) if (slot.connection === connection) slot.left = 0;
    this.settle();
  }

  close() {
    this.closed = true;
    this.settle();
  }

  answer(request, code, lease) {
    this.waiting = this.waiting.filter((it) => it !== request);
    request.signal.removeEventListener("abort", request.wake);
    request.callback(code ? Object.assign(new Error(code), { code }) : null, lease);
  }

  lend(slot) {
    const held = { ...slot, left: slot.left - 1 };
    this.leased.push(held);
    const release = (broken) => {
      if (!this.leased.includes(held)) return;
      this.leased = this.leased.filter((it) => it !== held);
      this.idle.push({ ...held, left: broken ? 0 : held.left, until: this.host.now() + __IDLE__ });
      this.settle();
    };
    this.answer(this.waiting[0], null, { connection: slot.connection, release });
  }

  settle() {
    const now = this.host.now();
    for (const request of this.waiting) {
      const code = (this.closed && "CLOSED") || (request.signal.aborted && "ABORTED") || (request.until <= now && "TIMEOUT");
      if (code) this.answer(request, code);
    }
    const done = this.idle.filter((slot) => this.closed || slot.left <= 0 || slot.until <= now);
    this.idle = this.idle.filter((slot) => !done.includes(slot));
    for (const slot of done) this.host.close(slot.connection);
    // #if NEWEST_FIRST
    while (this.waiting.length > 0 && this.idle.length > 0) this.lend(this.idle.pop());
    // #else
    while (this.waiting.length > 0 && this.idle.length > 0) this.lend(this.idle.shift());
    // #end
    for (; this.dials < Math.min(this.waiting.length, this.max - this.leased.length); this.dials += 1) {
      this.host.connect((error, connection) => {
        this.dials -= 1;
        if (!error) this.idle.push({ connection, left: __USES__, until: this.host.now() + __IDLE__ });
        else if (this.waiting.length > 0) this.answer(this.waiting[0], "REFUSED");
        this.settle();
      });
    }
    if (this.timer) this.host.clearTimer(this.timer);
    const next = Math.min(...[...this.waiting, ...this.idle].map((it) => it.until));
    this.timer = next < Infinity && this.host.setTimer(() => this.settle(), next - now);
  }
}
