// Askers use jargon, some of which means another service in each division. One problem tends to lead to another, and
// an old edition of an article stays right until the asker's site or client has moved on.
import { byLevel, list, PLACES, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Rank knowledge base articles for a query";

const TOPICS = list(`
  backup certificate dashboard deploy install latency logging login migration permissions quota restore sync timeout
  token webhook`);
const SYMPTOMS = list(`
  blank blocked corrupt crash denied disabled duplicate empty expired flaky frozen garbled invalid locked looping lost
  mismatch missing offline outdated overflow partial pending refused rejected reset slow stuck truncated unknown`);
const CHATTER = list("help broken again problem why fix today urgent issue question still please");
const PLATFORMS = list("linux macos windows");

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const count = byLevel(level, [14, 19, 24, 28, 32]);
  const english = [...TOPICS, ...SYMPTOMS, ...PLATFORMS];
  const words = random.words(count * 15 + TOPICS.length * 30 + 260).filter((word) => !english.includes(word));
  const services = random.sample(SERVICES, count).map((name) => ({
    name,
    jargon: words.splice(0, 14),
    // 0 where new editions follow the rollout to the sites.
    fromClient: random.chance(0.4) ? random.int(3, 7) : 0,
  }));
  const topics = TOPICS.map((name, at) => ({
    name,
    jargon: words.splice(0, 30),
    leadsTo: (at + random.int(1, TOPICS.length - 1)) % TOPICS.length,
  }));
  const homonyms = words.splice(0, count);
  const divisions = times(byLevel(level, [3, 4, 5, 6, 7]), () => ({
    calls: random.shuffled(homonyms),
    uses: services.map(() => (random.chance(0.25) ? 5 : 1)),
  }));
  const teams = words.splice(0, 60).map((word, at) => ({ name: `team-${word}`, division: at % divisions.length }));
  const sites = random.sample(PLACES, 18).map((name) => ({ name, delay: random.pick([0, 90, 200]) }));

  const ids = random.shuffled(times(count * 24, (at) => `kb${100 + at}`));
  const articles = /** @type {{ id: string, title: string, body: string, published: number }[]} */ ([]);
  const subjects = services.flatMap(({ name }, service) =>
    random.sample(TOPICS.keys(), 8).map((topic) => {
      const symptoms = random.sample(SYMPTOMS, 2);
      const split = ["none", "platform", "edition"][random.weighted([0.3, 0.1, 0.6])];
      const ends = split === "platform" ? PLATFORMS.map((it) => ` on ${it}`) : split === "none" ? [""] : ["", ""];
      const variants = ends.map((end, at) => ({
        id: ids[articles.length + at],
        title: `${name} ${TOPICS[topic]}${end}`,
        body: `Use this when ${name} reports ${TOPICS[topic]} as ${symptoms.join(" or ")}. See also ${random.pick(services).name}.`,
        published: split === "edition" && at ? random.int(-60, 150) : random.int(-700, -61),
      }));
      articles.push(...variants);
      return {
        service,
        topic,
        symptoms,
        split,
        ids: variants.map(({ id }) => id),
        renewed: variants[variants.length - 1].published,
        demand: round(Math.exp(random.normal(0, 0.6))),
      };
    }),
  );
  return {
    articles: articles.sort((a, b) => Number(a.id.slice(2)) - Number(b.id.slice(2))),
    subjects,
    services,
    topics,
    divisions,
    teams,
    sites,
    hosts: words,
    platforms: PLATFORMS,
    followUp: 40,
    oddEdition: 0.05,
  };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({ ...world, articles: undefined, hosts: undefined });

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const { articles, subjects, services, topics, divisions, teams, sites, hosts } = world;
  // By division and by the topic that is due. The last of each is for askers who have read nothing.
  const demands = divisions.map(({ uses }) =>
    times(topics.length + 1, (due) =>
      subjects.map(({ demand, service, topic }) => demand * uses[service] * (topic === due ? world.followUp : 1)),
    ),
  );
  const slang = (/** @type {string[]} */ jargon) => jargon[random.zipf(jargon.length, 0.6)];
  const queries = times(part === "sample" ? 800 : 2400, () => {
    const team = teams[random.zipf(teams.length, 0.5)];
    const site = random.pick(sites);
    const [day, client, platform] = [random.int(150, 330), random.int(1, 8), random.int(0, 2)];
    const before = random.chance(0.8) ? random.pick(subjects) : null;
    const due = before ? topics[before.topic].leadsTo : topics.length;
    const subject = subjects[random.weighted(demands[team.division][due])];
    const [service, topic] = [services[subject.service], topics[subject.topic]];

    const hasMoved = service.fromClient ? client >= service.fromClient : day >= subject.renewed + site.delay;
    const edition = Number(hasMoved !== random.chance(world.oddEdition));
    const variant = subject.split === "platform" ? platform : subject.split === "edition" ? edition : 0;
    const homonym = divisions[team.division].calls[subject.service];
    const words = [
      [service.name, slang(service.jargon), homonym, ""][random.weighted([0.2, 0.25, 0.5, 0.05])],
      [topic.name, slang(topic.jargon), ""][random.weighted([0.2, 0.5, 0.3])],
      random.chance(0.15) ? random.pick(subject.symptoms) : "",
      random.chance(0.3) ? random.pick(hosts) : "",
      random.pick(CHATTER),
    ];
    return {
      text: random.shuffled(words.filter(Boolean)).join(" "),
      day,
      team: team.name,
      site: site.name,
      platform: PLATFORMS[platform],
      client,
      last_read: before && random.pick(before.ids),
      helped_by: subject.ids[variant],
    };
  });
  return { articles, queries };
}
