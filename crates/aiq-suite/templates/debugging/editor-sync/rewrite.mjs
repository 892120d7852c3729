const SIZES = { "utf-8": (text) => Buffer.byteLength(text), "utf-16": (text) => text.length, "utf-32": (text) => [...text].length };
const starts = (line) => [...line].reduce((all, character) => [...all, all.at(-1) + character], [""]);

export class Server {
  input = "";
  // Lines at the even places, and their breaks between them.
  parts = [""];

  constructor(encoding) {
    this.size = SIZES[encoding];
  }

  receive(chunk) {
    this.input += chunk.toString("latin1");
    const replies = [];
    for (;;) {
      const header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.input);
      const end = header ? header[0].length + Number(header[1]) : Infinity;
      if (this.input.length < end) return replies;
      const message = JSON.parse(Buffer.from(this.input.slice(header[0].length, end), "latin1"));
      this.input = this.input.slice(end);
      const reply = this[message.method](message);
      if (reply === undefined) continue;
      const body = Buffer.from(JSON.stringify(reply));
      replies.push(Buffer.concat([Buffer.from(`Content-Length: ${body.length}\r\n\r\n`), body]));
    }
  }

  open({ text }) {
    this.parts = text.split(/(\r\n?|\n)/);
  }

  text() {
    return this.parts.join("");
  }

  upTo([line, column]) {
    const own = this.parts[2 * line] ?? "";
    let start = starts(own).findLast((it) => this.size(it) <= column);
    // #if ROUNDS_UP
    if (this.size(start) < column) start = starts(own).find((it) => it.length > start.length) ?? own;
    // #end
    return this.parts.slice(0, 2 * line).join("") + start;
  }

  change({ changes }) {
    for (const { start, end, text } of changes) {
      this.open({ text: this.upTo(start) + text + this.text().slice(this.upTo(end).length) });
    }
  }

  find({ needle }) {
    const key = (character) => character.toLowerCase();
    const wanted = [...needle].map(key);
    const found = [];
    for (let line = 0; 2 * line < this.parts.length; line += 1) {
      const columns = starts(this.parts[2 * line]).map(this.size);
      let recent = [];
      [...this.parts[2 * line]].forEach((character, at) => {
        recent = [...recent, key(character)].slice(-wanted.length);
        if (recent.join("\n") !== wanted.join("\n")) return;
        found.push({ start: [line, columns[at + 1 - wanted.length]], end: [line, columns[at + 1]] });
        recent = [];
      });
    }
    return found;
  }

  preview({ line, bytes }) {
    const own = this.parts[2 * line];
    const kept = starts(own).findLast((it) => Buffer.byteLength(it) <= bytes && !/^\p{M}/u.test(own.slice(it.length)));
    return kept === own ? own : `${kept ?? ""}__CUT_MARK__`;
  }
}
