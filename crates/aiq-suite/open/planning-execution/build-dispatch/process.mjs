// A run time depends on the target's unlisted toolchain, parallelism, memory and artifact store, and on the machine's
// unlisted hardware, its warm cache and the backups of its rack.
import { byLevel, list, PLACES, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Give each build job the machine that suits it";

const MODES = list("coverage debug release");
const PIECES = list("admin api bench cli client core docs e2e lib migrate proto sdk ui worker");
const BATCH = 6;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const sites = random.sample(PLACES, 3);
  const images = random.words(4);
  const toolchains = byLevel(level, [4, 6, 8, 9, 10]);
  const hardware = times(6, () => times(toolchains, () => random.normal(0, 0.36)));
  const machines = random.words(byLevel(level, [24, 30, 36, 42, 48])).map((name, at) => ({
    name,
    cores: random.pick([4, 8, 16, 32]),
    memory_gb: random.pick([16, 32, 64]),
    site: sites[at % 3],
    rack: `r${at % 6}`,
    image: random.pick(images),
  }));
  const slowness = machines.map(() =>
    random.pick(hardware).map((logarithm) => round(Math.exp(logarithm + random.normal(0, 0.1)))),
  );
  const names = SERVICES.flatMap((service) => PIECES.map((piece) => `${service}/${piece}`));
  const targets = random.sample(names, byLevel(level, [200, 350, 500, 560, 620])).map((name) => ({
    name,
    size: Math.round(60 * Math.exp(random.normal(0, 0.4))),
  }));
  const stores = Object.fromEntries(SERVICES.map((service) => [service, random.pick(sites)]));
  const natures = targets.map(({ name }) => ({
    toolchain: random.int(0, toolchains - 1),
    parallel: random.pick([0.1, 0.45, 0.8]),
    memory: random.pick([8, 8, 12, 24, 48]),
    store: stores[name.split("/")[0]],
    work: round(Math.exp(random.normal(0, 0.15))),
  }));
  return {
    machines,
    targets,
    slowness,
    natures,
    popularity: random.shuffled(targets.keys()),
    hungryMode: random.pick(MODES),
    backups: Object.fromEntries(times(6, (rack) => [`r${rack}`, random.int(0, 23)])),
    // A cache left by another target of the same toolchain helps only a small change.
    warmUpTo: random.int(12, 30),
    factors: {
      swapping: round(random.real(1.5, 1.8)),
      remote: round(random.real(1.25, 1.4)),
      backup: round(random.real(1.4, 1.6)),
      warm: round(random.real(0.45, 0.55)),
    },
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const { machines, targets, slowness, natures, popularity, hungryMode, backups, warmUpTo, factors } = world;
  const anyTarget = () => popularity[random.zipf(targets.length, 0.35)];
  const batches = times(part === "sample" ? 150 : 720, () => {
    const hour = random.int(0, 23);
    const idle = random.sample(machines.keys(), BATCH).map((place) => ({ place, last: anyTarget() }));
    const jobs = times(BATCH, () => {
      const target = anyTarget();
      const mode = random.pick(MODES);
      const files = Math.ceil(random.exponential(15));
      const { toolchain, parallel, memory, store, work } = natures[target];
      const seconds = idle.map(({ place, last }) => {
        const machine = machines[place];
        let time = 25 * work * Math.sqrt(targets[target].size) * (1 + files / 50) * slowness[place][toolchain];
        time *= 1 - parallel + (parallel * 8) / machine.cores;
        if (memory * (mode === hungryMode ? 2 : 1) > machine.memory_gb) time *= factors.swapping;
        if (store !== machine.site) time *= factors.remote;
        if ((hour - backups[machine.rack] + 24) % 24 < 5) time *= factors.backup;
        if (natures[last].toolchain === toolchain && files <= warmUpTo) time *= factors.warm;
        return Math.ceil(time * Math.exp(random.normal(0, 0.33)));
      });
      return { target: targets[target].name, mode, files, seconds };
    });
    return { hour, idle: idle.map(({ place, last }) => [machines[place].name, targets[last].name]), jobs };
  });
  return { machines, targets, batches };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ slowness, natures, hungryMode, backups, warmUpTo, factors }) => ({
  slowness,
  natures: natures.map((nature) => Object.values(nature)),
  hungryMode,
  backups,
  warmUpTo,
  factors,
});
