// Lists the bugs that could have made each report, and lets the reports of a release settle on those that they share.
import known from "./known.mjs";

/** How many reports a bug is taken to have before any is seen. */
const PRIOR = { site: 0.3, caller: 0.2, heap: 0.003 };

const areaOf = new Map();
known.areas.forEach(({ helpers, callers, sites }, area) => {
  for (const { symbols } of [...helpers, ...callers, ...sites]) for (const symbol of symbols) areaOf.set(symbol, area);
});

/** The likelihood of a report under each bug that can make it, by the bug's name. */
function explain({ platform: name, signal, address, stack }, changed) {
  const platform = known.platforms.indexOf(name);
  const isShown = ({ symbols }) => stack.includes(symbols[platform]);
  const fitting = (frames) => {
    const shown = frames.find(isShown);
    return shown ? [shown] : frames.filter(({ symbols }) => !symbols[platform]);
  };
  const ownArea = stack.map((symbol) => areaOf.get(symbol)).find((area) => area !== undefined);
  const entry = known.entries.findIndex(isShown);
  const bugs = new Map();
  const add = (bug, prior, likelihood) =>
    bugs.set(bug, { bug, prior, likelihood: likelihood + (bugs.get(bug)?.likelihood ?? 0) });
  const field = (parseInt(address.slice(-3), 16) + 4096 - known.headers[platform]) % 4096;
  for (const area of ownArea === undefined ? changed : [ownArea]) {
    const { helpers, callers, sites } = known.areas[area];
    const shownHelpers = helpers.flatMap((helper, at) => (isShown(helper) ? [at] : []));
    const possibleCallers = fitting(callers).filter(({ entries }) => entries.includes(entry));
    for (const site of fitting(sites)) {
      if (!shownHelpers.every((at) => site.helpers.includes(at))) continue;
      const likelihood = site.signal === signal ? 5 : 1;
      const siteName = `${area} ${sites.indexOf(site)}`;
      for (const caller of site.callers.filter((at) => possibleCallers.includes(callers[at]))) {
        if (site.blamesCaller) add(`${siteName} ${caller}`, PRIOR.caller, likelihood);
        else add(siteName, PRIOR.site, likelihood / site.callers.length);
        add(field, PRIOR.heap, (512 * likelihood) / site.callers.length / sites.length / changed.length);
      }
    }
  }
  return [...bugs.values()];
}

export function bucket(reports) {
  const changed = [...new Set(reports.flatMap(({ stack }) => stack.flatMap((symbol) => areaOf.get(symbol) ?? [])))];
  const tallies = new Map();
  const explanations = reports.map((report) =>
    explain(report, changed).map(({ bug, prior, likelihood }) => {
      if (!tallies.has(bug)) tallies.set(bug, { count: 0 });
      return { bug, prior, likelihood, tally: tallies.get(bug), share: 0 };
    }),
  );
  for (let pass = 0; pass < 12; pass++) {
    for (const options of explanations) {
      let total = 0;
      for (const option of options) {
        option.tally.count -= option.share;
        // A bug that surely exists gains nothing from more reports.
        option.share = option.likelihood * (option.prior + Math.min(option.tally.count, 3));
        total += option.share;
      }
      for (const option of options) {
        option.share /= total;
        option.tally.count += option.share;
      }
    }
  }
  return explanations.map((options) => options.sort((a, b) => b.share - a.share)[0]?.bug);
}
