// Takes the most probable value, summing over the former value, the day of the change and what each feed said.
import known from "./known.mjs";

const OPTIONS = 4;
const sources = new Map(known.sources.map((source) => [source.name, source]));
let attributesByName;

export function prepare(allSources, attributes) {
  attributesByName = new Map(attributes.map(({ name, values }, at) => [name, { values, family: known.families[at] }]));
}

const chanceOf = (said, seen, skill) => (1 - skill) / OPTIONS + (said === seen ? skill : 0);

/** The chance of the reports of one feed's copiers. */
function chanceOfCopies({ skill, lag, copiers }, truth, former, changed) {
  let total = 0;
  for (let fed = 0; fed < OPTIONS; fed++) {
    let chance = chanceOf(fed, lag > changed ? former : truth, skill);
    for (const report of copiers) {
      const own = chanceOf(report.said, report.delay > changed ? former : truth, report.skill);
      chance *= (1 - report.copies) * own + (report.said === fed ? report.copies : 0);
    }
    total += chance;
  }
  return total;
}

export function resolve(fact) {
  const { values, family } = attributesByName.get(fact.attribute);
  const feeds = known.feeds.map(({ skills, lag }) => ({ skill: skills[family], lag, copiers: [] }));
  const independent = [];
  for (const [name, value, age] of fact.reports) {
    const { feed, copies, skills, lag, blindTo } = sources.get(name);
    const skill = blindTo === fact[known.reachField] ? 0 : skills[family];
    const report = { said: values.indexOf(value), delay: lag + age, skill, copies: copies[family] };
    (report.copies ? feeds[feed].copiers : independent).push(report);
  }
  const copied = feeds.filter(({ copiers }) => copiers.length);
  const chances = values.map((_, truth) => {
    let total = 0;
    for (let former = 0; former < OPTIONS; former++) {
      if (former === truth) continue;
      for (const changed of known.changes) {
        let chance = 1;
        for (const { said, delay, skill } of independent)
          chance *= chanceOf(said, delay > changed ? former : truth, skill);
        for (const feed of copied) chance *= chanceOfCopies(feed, truth, former, changed);
        total += chance;
      }
    }
    return total;
  });
  return values[chances.indexOf(Math.max(...chances))];
}
