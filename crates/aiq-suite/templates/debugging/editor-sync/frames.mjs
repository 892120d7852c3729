const GAP = "\r\n\r\n";

export class FrameReader {
  #pending = Buffer.alloc(0);

  /** The messages that this chunk completes. */
  push(chunk) {
    this.#pending = Buffer.concat([this.#pending, chunk]);
    const messages = [];
    for (let body = this.#take(); body; body = this.#take()) messages.push(JSON.parse(body.toString("utf8")));
    return messages;
  }

  #take() {
    const gap = this.#pending.indexOf(GAP);
    if (gap < 0) return null;
    const start = gap + GAP.length;
    const end = start + Number(/\d+/.exec(this.#pending.toString("latin1", 0, gap))[0]);
    if (this.#pending.length < end) return null;
    const body = this.#pending.subarray(start, end);
    this.#pending = this.#pending.subarray(end);
    return body;
  }
}

export function frame(reply) {
  const body = JSON.stringify(reply);
  return Buffer.from(`Content-Length: ${Buffer.byteLength(body)}${GAP}${body}`);
}
