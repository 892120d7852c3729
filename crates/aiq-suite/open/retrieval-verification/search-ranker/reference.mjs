// Decodes the query's words in the asker's dialect, and ranks the articles that fit them by their chance.
import known from "./known.mjs";

const meanings = (items) => new Map(items.flatMap(({ name, jargon }, at) => [name, ...jargon].map((it) => [it, at])));
const services = meanings(known.services);
const topics = meanings(known.topics);
const symptoms = new Set(known.subjects.flatMap((subject) => subject.symptoms));
const dueAfter = new Map(
  known.subjects.flatMap(({ ids, topic }) => ids.map((id) => [id, known.topics[topic].leadsTo])),
);
const divisions = new Map(known.teams.map(({ name, division }) => [name, known.divisions[division]]));
const delays = new Map(known.sites.map(({ name, delay }) => [name, delay]));

export function prepare() {}

export function rank({ text, day, team, site, platform, client, last_read }) {
  const { calls, uses } = divisions.get(team);
  const due = dueAfter.get(last_read);
  let [service, topic, symptom] = [-1, -1, ""];
  for (const word of text.split(" ")) {
    if (services.has(word)) service = services.get(word);
    else if (topics.has(word)) topic = topics.get(word);
    else if (symptoms.has(word)) symptom = word;
    else if (calls.includes(word)) service = calls.indexOf(word);
  }
  const chances = [];
  for (const subject of known.subjects) {
    if ((service >= 0 && subject.service !== service) || (topic >= 0 && subject.topic !== topic)) continue;
    if (symptom && !subject.symptoms.includes(symptom)) continue;
    const chance = subject.demand * uses[subject.service] * (subject.topic === due ? known.followUp : 1);
    if (subject.split === "edition") {
      const { fromClient } = known.services[subject.service];
      const edition = Number(fromClient ? client >= fromClient : day >= subject.renewed + delays.get(site));
      chances.push({ id: subject.ids[edition], chance: chance * (1 - known.oddEdition) });
      chances.push({ id: subject.ids[1 - edition], chance: chance * known.oddEdition });
    } else {
      chances.push({ id: subject.ids[subject.split === "platform" ? known.platforms.indexOf(platform) : 0], chance });
    }
  }
  return chances
    .sort((a, b) => b.chance - a.chance)
    .slice(0, 5)
    .map(({ id }) => id);
}
