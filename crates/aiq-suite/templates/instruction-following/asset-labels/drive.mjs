import { answer, input, report } from "./harness.mjs";

const { alike, halls } = input("halls.json");
const classes = new Map(alike.flatMap((pair, at) => [...pair].map((glyph) => [glyph, at])));
const looks = (label) => [...label].map((glyph) => classes.get(glyph));
const keys = (object) => Object.keys(object).sort().join();

function demand(holds, complaint) {
  if (!holds) throw new Error(complaint);
}

function accepted(name, hall) {
  const order = answer(`orders/${name}.json`);
  demand(keys(order) === "count,hall,labels" && order.hall === name, "the order's keys or hall are wrong");
  demand(Array.isArray(order.labels) && order.count === order.labels.length, "the count is wrong");
  const [waiting, reserved] = [new Map(Object.entries(hall.serials)), new Set(hall.reserved.map((it) => looks(it).join()))];
  const taken = new Map();
  const claim = (label) => {
    for (let place = 0; place < 4; place += 1) {
      const rest = looks(label).with(place, "?").join();
      demand(!taken.has(rest), `${label} is too like ${taken.get(rest)}`);
      taken.set(rest, label);
    }
  };
  hall.old.forEach(claim);
  let previous = "";
  for (const item of order.labels) {
    const { device, label } = item;
    demand(keys(item) === "device,label" && waiting.has(device), `${device} is unknown, repeated or has other keys`);
    demand(typeof label === "string" && /^[0-9A-Z]{4}$/.test(label), `${device} has a malformed label`);
    demand(new RegExp([...label].join(".*")).test(waiting.get(device)), `${label} is not from the serial of ${device}`);
    demand(!reserved.has(looks(label).join()), `${label} is reserved`);
    demand(previous < label, `${label} is out of order`);
    claim(label);
    waiting.delete(device);
    previous = label;
  }
  return order.count;
}

const aspects = {};
for (const [name, hall] of Object.entries(halls)) {
  let count;
  for (const [tier, target] of Object.entries(hall.targets)) {
    aspects[`${name}-${tier}`] = () => {
      count ??= accepted(name, hall);
      return count >= target || `has ${count} labels, not ${target}`;
    };
  }
}
await report(aspects);
