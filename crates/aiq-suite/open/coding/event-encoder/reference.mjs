// An arithmetic coder that uses each field's true chances, given the fields before it and what they say of the mode.
import known from "./known.mjs";

const { chargers, activity, models, modeChances, choices, readings, check, favoured } = known;
const READING_SIZE = 1024;
const BITS = 24n;
const SLOTS = 2 ** Number(BITS);
const ALL_BITS = BITS * BigInt(1 + choices.length + readings.length);
const STRAY = favoured.reduce((left, chance) => left - chance, 1);

const activityBelow = [0];
for (const weight of activity) activityBelow.push(activityBelow.at(-1) + weight);

export function prepare() {}

/**
 * Visits the fields in causal order, and returns the event. `settle(name, size, firstSlot, values)` gives the number of
 * each, where `firstSlot(number)` is the start of that number's part of the interval.
 */
function walk(settle) {
  const event = {};
  let beliefs = [1];
  const step = (name, size, chanceBelow, values) => {
    const firstSlot = (number) => {
      if (number === 0 || number === size) return number && SLOTS;
      let chance = 0;
      for (let mode = 0; mode < beliefs.length; mode++) chance += beliefs[mode] * chanceBelow(number, mode);
      return Math.floor(chance * (SLOTS - 2 * size)) + 2 * number;
    };
    const number = settle(name, size, firstSlot, values);
    let total = 0;
    for (let mode = 0; mode < beliefs.length; mode++) {
      const upTo = number + 1 < size ? chanceBelow(number + 1, mode) : 1;
      total += beliefs[mode] *= upTo - (number && chanceBelow(number, mode)) + 1e-12;
    }
    for (let mode = 0; mode < beliefs.length; mode++) beliefs[mode] /= total;
    event[name] = values ? values[number] : number;
    return number;
  };

  const charger = step("charger", chargers.length, (number) => activityBelow[number] / activityBelow.at(-1), chargers);
  const model = models[charger];
  const total = modeChances[model].reduce((a, b) => a + b);
  beliefs = modeChances[model].map((chance) => chance / total);

  const chosen = [];
  for (const { name, values, by, after, favourites } of choices) {
    const [width, column] = after < 0 ? [1, 0] : [choices[after].values.length, chosen[after]];
    const fixed = by === "mode" ? -1 : by === "model" ? model : charger;
    const chanceBelow = (number, mode) => {
      const first = ((fixed < 0 ? mode : fixed) * width + column) * favoured.length;
      let chance = (STRAY * number) / values.length;
      for (let at = 0; at < favoured.length; at++) if (favourites[first + at] < number) chance += favoured[at];
      return chance;
    };
    chosen.push(step(name, values.length, chanceBelow, values));
  }
  const read = [];
  for (const { name, choice, byChoice, byCharger, byModelAndMode, after, slope, spreads } of readings) {
    const followed = after < 0 ? 0 : slope * (read[after] - READING_SIZE / 2);
    const centre = READING_SIZE / 2 + byChoice[chosen[choice]] + byCharger[charger] + followed;
    const chanceBelow = (number, mode) =>
      1 / (1 + Math.exp((centre + byModelAndMode[model][mode] - number) / spreads[model]));
    read.push(step(name, READING_SIZE, chanceBelow));
  }
  event.check = check.readings.reduce((all, at) => all + read[at], check.salts[chosen[check.choice]]) % 256;
  return event;
}

export function encode(event) {
  let low = 0n;
  let width = 1n;
  walk((name, size, firstSlot, values) => {
    const number = values ? values.indexOf(event[name]) : event[name];
    const first = firstSlot(number);
    low = (low << BITS) + width * BigInt(first);
    width *= BigInt(firstSlot(number + 1) - first);
    return number;
  });
  for (let length = 0, spare = ALL_BITS; ; length++, spare -= 8n) {
    const point = ((low - 1n) >> spare) + 1n;
    if (point << spare >= low + width) continue;
    return Array.from({ length }, (_, at) => Number((point >> BigInt(8 * (length - 1 - at))) & 255n));
  }
}

export function decode(message) {
  let left = message.reduce((high, byte) => (high << 8n) + BigInt(byte), 0n) << (ALL_BITS - BigInt(8 * message.length));
  let width = 1n << ALL_BITS;
  return walk((name, size, firstSlot) => {
    width >>= BITS;
    const slot = Number(left / width);
    let number = 0;
    for (let above = size; above - number > 1;) {
      const middle = (number + above) >> 1;
      if (firstSlot(middle) <= slot) number = middle;
      else above = middle;
    }
    const first = firstSlot(number);
    left -= width * BigInt(first);
    width *= BigInt(firstSlot(number + 1) - first);
    return number;
  });
}
