// A stack is helpers, the crash site, its caller and an entry point, with wrappers between. Platforms rename some
// functions and inline others. A bug lies in the site, in one caller's use of it, or in a freed object.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Group crash reports by the bug behind them";

const PLATFORMS = list("android linux macos windows");
const SIGNALS = list("abort bus illegal segv");
const FUNCTIONS_PER_MODULE = 10;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const areaCount = byLevel(level, [6, 9, 12, 14, 15]);
  const words = random.words(areaCount * 190 + 100);
  const modules = random.shuffled(SERVICES);
  /**
   * A function has a symbol for each platform, which is empty where it is inlined.
   * @type {(module: string, count: number, inlining: number) => {symbols: string[]}[]}
   */
  const makeModule = (module, count, inlining) => {
    // A port has its own module, in which no function keeps its name.
    const ports = PLATFORMS.map(() => (random.chance(0.5) ? words.pop() : ""));
    return times(count, () => {
      const symbol = `${module}::${words.pop()}`;
      const names = ports.map((port) => (port ? `${port}::${words.pop()}` : symbol));
      return { symbols: names.map((name) => (random.chance(inlining) ? "" : name)) };
    });
  };
  /** @type {(first: number, among: number, count: number) => number[]} */
  const someOf = (first, among, count) =>
    random.sample(
      times(among, (at) => first + at),
      count,
    );
  const entries = makeModule("main", 6, 0);
  const wrappers = makeModule("runtime", 8, 0);
  const areas = times(areaCount, (area) => {
    const [core, front, support] = times(3, () => modules.pop() ?? "");
    const callerIsAtFault = area % 2 ? 0.85 : 0.15;
    return {
      helpers: makeModule(support, 8, 0),
      callers: makeModule(front, 8, 0.2).map((caller) => ({ ...caller, entries: someOf(0, entries.length, 2) })),
      sites: makeModule(core, FUNCTIONS_PER_MODULE, 0.3).map((site) => ({
        ...site,
        helpers: someOf(0, 8, 2),
        callers: someOf(0, 8, 3),
        signal: random.pick(SIGNALS),
        blamesCaller: random.chance(callerIsAtFault),
      })),
    };
  });
  // Each platform's allocator puts a header of its own size before an object.
  const headers = random.sample([0, 8, 16, 24, 32, 48, 64], PLATFORMS.length);
  return { platforms: PLATFORMS, areas, entries, wrappers, headers };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ platforms, areas, entries, headers }) => ({ platforms, areas, entries, headers });

/** @type {Process<World>["draw"]} */
export function draw({ areas, entries, wrappers, headers }, random) {
  /** @typedef {World["areas"][0]} Area */
  /** @typedef {{area?: Area, site?: Area["sites"][0], caller?: number, field?: number}} Bug */

  /** @type {(bug: Bug, changed: Area[]) => object} */
  const report = (bug, changed) => {
    const platform = random.int(0, PLATFORMS.length - 1);
    const area = bug.area ?? random.pick(changed);
    const site = bug.site ?? random.pick(area.sites);
    const caller = area.callers[bug.caller ?? random.pick(site.callers)];
    const helpers = site.helpers.filter(() => random.chance(0.5)).map((at) => area.helpers[at]);
    const stack = [...helpers, site, caller, entries[random.pick(caller.entries)]]
      .flatMap((frame) => (random.chance(0.15) ? [random.pick(wrappers), frame] : [frame]))
      .map(({ symbols }) => symbols[platform])
      .filter(Boolean);
    const offset = bug.field === undefined ? 8 * random.int(0, 511) : (bug.field + headers[platform]) % 4096;
    return {
      platform: PLATFORMS[platform],
      signal: random.chance(0.5) ? site.signal : random.pick(SIGNALS),
      address: random.hex(5) + offset.toString(16).padStart(3, "0"),
      stack,
    };
  };

  const releases = times(54, () => {
    const changed = random.sample(areas, 2);
    const inCode = changed.flatMap((area) =>
      random
        .sample(area.sites, 3)
        .flatMap((site) =>
          site.blamesCaller
            ? random.sample(site.callers, 2).map((caller) => ({ area, site, caller }))
            : [{ area, site }],
        ),
    );
    const inHeap = times(random.int(1, 2), () => ({ field: 8 * random.int(0, 511) }));
    const crashes = random.shuffled(
      random
        .shuffled(/** @type {Bug[]} */ ([...inCode, ...inHeap]))
        .flatMap((bug, number) => times(random.int(1, 7), () => ({ number, report: report(bug, changed) }))),
    );
    return { reports: crashes.map(({ report }) => report), bugs: crashes.map(({ number }) => number) };
  });
  return { releases };
}
