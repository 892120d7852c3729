// Encodes every event, decodes the messages elsewhere and out of order, and counts their bytes.
export const entry = "src/codec.mjs";
export const better = "lower";

const MOST_BYTES = 100;
const DECODERS = 4;

const isByte = (/** @type {any} */ it) => Number.isInteger(it) && it >= 0 && it < 256;

/** @type {Judge["judge"]} */
export async function judge(submission, { fields, events }) {
  const decoders = [];
  while (decoders.length < DECODERS) decoders.push(await submission.another());
  for (const copy of [submission, ...decoders]) copy.call("prepare", fields);

  const sent = events.map(({ delay, ...event }) => ({ delay, event, message: submission.call("encode", event) }));
  let bytes = 0;
  let lost = 0;
  for (const [at, { event, message }] of sent.sort((a, b) => a.delay - b.delay).entries()) {
    const isValid = Array.isArray(message) && message.length <= MOST_BYTES && message.every(isByte);
    const decoded = isValid ? decoders[at % DECODERS].call("decode", message) : null;
    if (fields.every(({ name }) => decoded?.[name] === event[name])) bytes += message.length;
    else lost++;
  }
  return { figure: (bytes + lost * MOST_BYTES) / events.length, lost };
}
