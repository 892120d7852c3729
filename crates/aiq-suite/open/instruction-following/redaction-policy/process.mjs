// Each term gives away some bits about the customer, and the team hides the most telling until the rest fit the
// audience's budget. Terms come in unlabelled circles, which meet in tickets, and some audiences may not see a circle.
import { byLevel, list, round, times } from "../../kit/common.mjs";

export const title = "Redact support tickets for each audience";

const AUDIENCES = list("analysts auditors engineers partners resellers vendors");
const WRITTEN_KINDS = list("account address card phone");
const OPEN_KINDS = list("club device employer job school town");
const SECTIONS = list("attachment body quote signature");
const FIELDS = Object.entries({
  channel: list("chat email form"),
  language: list("de en es"),
  priority: list("high low normal"),
  plan: list("business free personal"),
  region: list("americas asia europe"),
});
/** How much of the budget a reviewer allows on the day. */
const LENIENCIES = [0.88, 0.95, 1, 1.05, 1.12];

/** @typedef {ReturnType<typeof world>} World */

/** @type {<T>(names: string[], make: (name: string, at: number) => T) => Record<string, T>} */
const each = (names, make) => Object.fromEntries(names.map((name, at) => [name, make(name, at)]));

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const circles = times(byLevel(level, [6, 8, 10, 11, 12]), (circle) => circle);
  const byKind = each(OPEN_KINDS, () => random.normal(0, 0.25));
  const byCircle = circles.map(() => random.normal(0, 0.2));
  const terms = random.words(byLevel(level, [300, 500, 700, 800, 900])).map((text, at) => {
    const kind = random.pick(OPEN_KINDS);
    const circle = at % circles.length;
    const rarity = random.normal();
    const bits = round(4 * Math.exp(0.35 * rarity + byKind[kind] + byCircle[circle] + random.normal(0, 0.38)));
    return { text, kind, customers: Math.ceil(400 * Math.exp(-1.3 * rarity)), circle, bits };
  });
  const policy = WRITTEN_KINDS.flatMap((kind) =>
    AUDIENCES.map((audience) => {
      const action = random.pick(["keep", "mask", "mask", "remove"]);
      return { kind, audience, action, for_minor: action === "keep" ? random.pick(["mask", "remove"]) : "remove" };
    }),
  );
  const weights = random.shuffled([0.55, 1, 1, 1.4]);
  return {
    policy,
    terms,
    circles,
    audiences: each(AUDIENCES, () => ({
      budget: round(random.real(7, 17)),
      removeFrom: round(random.real(5, 10)),
      barred: random.sample(circles, random.int(1, 2)),
    })),
    sections: each(SECTIONS, (_, at) => weights[at]),
    // Contracts and local law tighten the budget where two fields meet.
    guarded: times(byLevel(level, [1, 1, 2, 2, 3]), () =>
      random.sample(FIELDS, 2).map(([field, values]) => [field, random.pick(values)]),
    ),
    guardedShare: round(random.real(0.35, 0.5)),
  };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ terms, ...rest }) => ({
  ...rest,
  traits: Object.fromEntries(terms.map(({ text, circle, bits }) => [text, [circle, bits]])),
  leniencies: LENIENCIES,
});

/** @type {Process<World>["draw"]} */
export function draw({ policy, terms, circles, audiences, sections, guarded, guardedShare }, random, part) {
  const members = circles.map((circle) => terms.filter((term) => term.circle === circle));
  const tickets = times(part === "sample" ? 600 : 2400, () => {
    const audience = random.pick(AUDIENCES);
    const minor = random.chance(0.2);
    const fields = Object.fromEntries(FIELDS.map(([field, values]) => [field, random.pick(values)]));
    const home = random.pick(members);
    const named = times(random.int(3, 8), () => {
      const circle = random.chance(0.55) ? home : random.pick(members);
      return circle[random.zipf(circle.length, 0.4)];
    });

    const { budget, removeFrom, barred } = audiences[audience];
    const isGuarded = guarded.some((pairs) => pairs.every(([field, value]) => fields[field] === value));
    const allowed = budget * random.pick(LENIENCIES) * (isGuarded ? guardedShare : 1);
    const found = [...new Set(named)].map(({ kind, text, circle, bits }) => {
      const section = random.pick(SECTIONS);
      return { span: [kind, text, section], circle, bits: bits * sections[section], action: "remove" };
    });
    let shown = 0;
    for (const it of found.filter(({ circle }) => !barred.includes(circle)).sort((a, b) => a.bits - b.bits)) {
      shown += it.bits;
      it.action = shown <= allowed ? "keep" : it.bits < removeFrom ? "mask" : "remove";
    }

    const rules = policy.filter((rule) => rule.audience === audience && random.chance(0.35));
    const covered = rules.map((rule) => ({
      span: [rule.kind, String(random.int(100_000, 999_999)), random.pick(SECTIONS)],
      action: minor ? rule.for_minor : rule.action,
    }));
    const all = random.shuffled([...found, ...covered]);
    return { audience, ...fields, minor, spans: all.map((it) => it.span), actions: all.map((it) => it.action) };
  });
  // The order of the world's terms would give their circles away.
  const listed = terms.map(({ text, kind, customers }) => ({ text, kind, customers }));
  return { policy, terms: listed.sort((a, b) => (a.text < b.text ? -1 : 1)), tickets };
}
