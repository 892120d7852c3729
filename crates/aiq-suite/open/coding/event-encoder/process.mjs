// Each charger is of an unlabelled model and has its own settings and calibration. An unreported mode moves several
// fields at once, fields follow one another, and the check byte is a salted sum of some readings.
import { byLevel, list, round, sum, times } from "../../kit/common.mjs";

export const title = "Shorten telemetry messages without loss";

const CHOICES = list("kind state firmware carrier connector tariff fault relay screen payment cable lock");
const READINGS = list("voltage current temperature signal latency humidity fan");
const READING_SIZE = 1024;
const CHECK_SIZE = 256;
/** The chances of a context's favourite values. What is left is spread over all values. */
const FAVOURED = [0.7, 0.2, 0.06];
const STRAY = 1 - sum(FAVOURED);

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const counts = {
    charger: byLevel(level, [250, 450, 650, 670, 690]),
    model: byLevel(level, [5, 8, 12, 13, 14]),
    mode: byLevel(level, [2, 3, 4, 5, 6]),
  };
  const chargers = random.words(counts.charger);
  const models = times(counts.charger, () => random.int(0, counts.model - 1));
  const modeChances = times(counts.model, () => {
    const weights = times(counts.mode, () => 0.2 + random.exponential(1));
    return weights.map((weight) => round(weight / sum(weights), 3));
  });

  const names = random.sample(CHOICES, byLevel(level, [8, 9, 10, 11, 11]));
  const sizes = names.map(() => random.int(10, 16));
  const choices = names.map((name, at) => {
    /** @type {keyof counts} */
    const by = at === 0 || at === 2 ? "charger" : at % 2 ? "mode" : "model";
    const after = at < 3 ? -1 : random.int(0, at - 1);
    const values = random.words(sizes[at]);
    const contexts = counts[by] * (sizes[after] ?? 1);
    const favourites = times(contexts, () => FAVOURED.map(() => random.int(0, values.length - 1))).flat();
    return { name, values, by, after, favourites };
  });

  const offsets = (/** @type {number} */ count, /** @type {number} */ deviation) =>
    times(count, () => Math.round(random.normal(0, deviation)));
  const readings = random.sample(READINGS, byLevel(level, [5, 5, 6, 6, 6])).map((name, at) => {
    const choice = random.int(0, names.length - 1);
    return {
      name,
      choice,
      byChoice: offsets(sizes[choice], 40),
      byCharger: offsets(counts.charger, at === 2 ? 0 : 35),
      byModelAndMode: times(counts.model, () => offsets(counts.mode, at % 2 ? 50 : 0)),
      after: at < 2 ? -1 : random.int(0, at - 1),
      slope: round(random.pick([-1, 1]) * random.real(0.4, 1.1)),
      spreads: times(counts.model, () => round(Math.exp(random.real(-0.5, 1.3)))),
    };
  });
  const salted = random.int(0, names.length - 1);
  const check = {
    readings: random.sample(readings.keys(), 3),
    choice: salted,
    salts: times(sizes[salted], () => random.int(0, CHECK_SIZE - 1)),
  };
  const activity = chargers.map((_, at) => Math.round(1000 / Math.sqrt(at + 20)));
  return { chargers, activity, models, modeChances, choices, readings, check, favoured: FAVOURED };
}

/** @type {Process<World>["draw"]} */
export function draw({ chargers, activity, models, modeChances, choices, readings, check }, random, part) {
  const fields = [
    { name: "charger", values: chargers.toSorted() },
    ...CHOICES.flatMap((name) => choices.filter((it) => it.name === name).map(({ values }) => ({ name, values }))),
    ...READINGS.filter((name) => readings.some((it) => it.name === name)).map((name) => ({ name, size: READING_SIZE })),
    { name: "check", size: CHECK_SIZE },
  ];
  const events = times(part === "sample" ? 600 : 400, () => {
    const charger = random.weighted(activity);
    const model = models[charger];
    const mode = random.weighted(modeChances[model]);
    /** @type {Record<string, string | number>} */
    const event = { charger: chargers[charger] };

    const chosen = /** @type {number[]} */ ([]);
    for (const { name, values, by, after, favourites } of choices) {
      const context = { charger, model, mode }[by] * (choices[after]?.values.length ?? 1) + (chosen[after] ?? 0);
      const value = random.chance(STRAY)
        ? random.int(0, values.length - 1)
        : favourites[context * FAVOURED.length + random.weighted(FAVOURED)];
      chosen.push(value);
      event[name] = values[value];
    }
    const read = /** @type {number[]} */ ([]);
    for (const { name, choice, byChoice, byCharger, byModelAndMode, after, slope, spreads } of readings) {
      const followed = after < 0 ? 0 : slope * (read[after] - READING_SIZE / 2);
      const offset = byChoice[chosen[choice]] + byCharger[charger] + byModelAndMode[model][mode] + followed;
      const share = random.next();
      const value = Math.floor(READING_SIZE / 2 + offset + spreads[model] * Math.log(share / (1 - share)));
      read.push((event[name] = Math.max(0, Math.min(READING_SIZE - 1, value))));
    }
    event.check = (sum(check.readings.map((at) => read[at])) + check.salts[chosen[check.choice]]) % CHECK_SIZE;
    return { ...Object.fromEntries(fields.map(({ name }) => [name, event[name]])), delay: random.int(0, 999_999) };
  });
  return { fields, events };
}
