import { input, load, reportEach } from "./harness.mjs";

function framed(message) {
  const body = JSON.stringify(message);
  return Buffer.from(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

function unframed(reply) {
  const [, length, body] = /^Content-Length: (\d+)\r\n\r\n(.*)$/s.exec(Buffer.from(reply).toString());
  if (Number(length) !== Buffer.byteLength(body)) throw new Error("malformed reply");
  return JSON.parse(body);
}

let module;
await reportEach(input("sessions.json"), async ({ encoding, chunk, messages }) => {
  module ??= await load("src/server.mjs");
  const server = new module.Server(encoding);
  const bytes = Buffer.concat(messages.map(framed));
  const step = chunk || bytes.length;
  const replies = [];
  for (let at = 0; at < bytes.length; at += step) replies.push(...server.receive(bytes.subarray(at, at + step)));
  return replies.map(unframed);
});
