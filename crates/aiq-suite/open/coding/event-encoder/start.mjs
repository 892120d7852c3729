// Sends each field in one byte, or in two where one is too few.
let allFields = [];

export function prepare(fields) {
  allFields = fields.map((field) => ({ ...field, isWide: (field.size ?? field.values.length) > 256 }));
}

export function encode(event) {
  const message = [];
  for (const { name, values, isWide } of allFields) {
    const number = values ? values.indexOf(event[name]) : event[name];
    if (isWide) message.push(number >> 8);
    message.push(number & 255);
  }
  return message;
}

export function decode(message) {
  const event = {};
  let at = 0;
  for (const { name, values, isWide } of allFields) {
    const number = (isWide ? message[at++] << 8 : 0) + message[at++];
    event[name] = values ? values[number] : number;
  }
  return event;
}
