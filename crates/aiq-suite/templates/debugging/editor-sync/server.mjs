import { frame, FrameReader } from "./frames.mjs";
import { linesOf, offsetAt } from "./positions.mjs";
import { findIn, preview } from "./search.mjs";

export class Server {
  #reader = new FrameReader();
  #text = "";
  #encoding;

  constructor(encoding) {
    this.#encoding = encoding;
  }

  receive(chunk) {
    const replies = this.#reader.push(chunk).map((message) => this.#handle(message));
    return replies.filter((reply) => reply !== undefined).map(frame);
  }

  #handle(message) {
    if (message.method === "open") this.#text = message.text;
    if (message.method === "change") this.#change(message.changes);
    if (message.method === "text") return this.#text;
    if (message.method === "find") return this.#find(message.needle);
    if (message.method === "preview") return preview(this.#lines()[message.line], message.bytes);
    return undefined;
  }

  #lines() {
    return linesOf(this.#text).map(({ start, end }) => this.#text.slice(start, end));
  }

  /** A batch is applied whole or not at all. */
  #change(changes) {
    const before = this.#text;
    try {
      for (const { start, end, text } of changes) {
        const [from, to] = [start, end].map((position) => offsetAt(this.#text, position, this.#encoding));
        this.#text = this.#text.slice(0, from) + text + this.#text.slice(to);
      }
    } catch (error) {
      this.#text = before;
      throw error;
    }
  }

  #find(needle) {
    return this.#lines().flatMap((text, line) =>
      findIn(text, needle, this.#encoding).map(([from, to]) => ({ start: [line, from], end: [line, to] })),
    );
  }
}
