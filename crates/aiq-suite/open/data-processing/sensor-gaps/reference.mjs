// Undoes each meter's errors, then passes means and variances up the tree of pipes and corrections back down.
import known from "./known.mjs";

const { meters, kinds, makes, slip, spread } = known;
const places = new Map(meters.map(({ id }, at) => [id, at]));

export function prepare() {}

export function estimate({ hour, weekday, temperature, pressure, pumps, readings }, ids) {
  const warmth = temperature - 15;
  const wiring = pumps[known.pump];
  const levels = kinds.map((it) => it.byHour[hour] * (weekday >= 5 ? it.weekend : 1) * (1 + it.perDegree * warmth));
  // What is known of each flow from the meters below it, and then from its own as well.
  const below = meters.map(({ demand, kind }) => ({ mean: demand * levels[kind], variance: (demand * spread) ** 2 }));
  const seen = [...below];
  for (let at = meters.length - 1; at >= 0; at--) {
    const meter = meters[at];
    if (readings[meter.id] !== null) {
      const slipping = meter.make === slip.make && pressure >= slip.fromPressure ? slip.gain : 1;
      const flow = readings[meter.id] / (meter.gain * slipping * (1 + makes[meter.make].perDegree * warmth));
      const { mean, variance } = below[at];
      const trust = variance / (variance + meter.noise ** 2);
      seen[at] = { mean: mean + trust * (flow - mean), variance: variance * (1 - trust) };
    }
    const feeder = meter.feeders[wiring];
    if (feeder < 0) continue;
    below[feeder].mean += seen[at].mean;
    below[feeder].variance += seen[at].variance;
  }
  const flowAt = (at) => {
    const feeder = meters[at].feeders[wiring];
    if (feeder < 0) return seen[at].mean;
    return seen[at].mean + (seen[at].variance / below[feeder].variance) * (flowAt(feeder) - below[feeder].mean);
  };
  return ids.map((id) => flowAt(places.get(id)));
}
