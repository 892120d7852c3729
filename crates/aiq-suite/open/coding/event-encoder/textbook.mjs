// Packs the fields as the digits of one number, so that no bit is spent on a value that the schema rules out.
let allFields = [];

export function prepare(fields) {
  allFields = fields.map((field) => ({ ...field, base: BigInt(field.size ?? field.values.length) }));
}

export function encode(event) {
  let packed = 0n;
  for (const { name, values, base } of allFields.toReversed()) {
    packed = packed * base + BigInt(values ? values.indexOf(event[name]) : event[name]);
  }
  const message = [];
  for (; packed; packed >>= 8n) message.push(Number(packed & 255n));
  return message;
}

export function decode(message) {
  let packed = message.reduceRight((high, byte) => (high << 8n) + BigInt(byte), 0n);
  const event = {};
  for (const { name, values, base } of allFields) {
    const number = Number(packed % base);
    event[name] = values ? values[number] : number;
    packed /= base;
  }
  return event;
}
