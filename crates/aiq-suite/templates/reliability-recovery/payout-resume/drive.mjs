import { input, load, report } from "./harness.mjs";

const failure = (code) => Object.assign(new Error(code), { code });
const total = (items) => items.reduce((sum, item) => sum + item.cents, 0);
function totals(items) {
  const accounts = [...new Set(items.map((item) => item.account))].sort();
  return Object.fromEntries(accounts.map((name) => [name, total(items.filter((item) => item.account === name))]));
}

/** One run. The process dies at its `deathAt`th chance, and then no call answers. Says whether it died. */
function night(run, world, { deathAt, timeouts = [] }) {
  const { items, transfers, files, closed, broken } = world;
  const earlier = transfers.length;
  let chances = 0;
  let over = false;
  return new Promise((finish) => {
    const end = (died) => {
      over = true;
      finish(died);
    };
    const dies = () => {
      if (!over && chances++ === deathAt) end(true);
      return over;
    };
    const read = (effect) => async (...args) => (over ? new Promise(() => {}) : effect(...args));
    const change = (effect, tear) => async (...args) => {
      const wasOver = over;
      if (dies()) {
        if (!wasOver) tear?.(...args);
        return new Promise(() => {});
      }
      const result = effect(...args);
      return dies() ? new Promise(() => {}) : result;
    };
    const transfer = ({ account, cents, reference }) => {
      if (typeof reference !== "string" || !reference || reference.length > 16) broken.add("a bad reference");
      if (account === closed) throw failure("CLOSED");
      const fault = timeouts.shift();
      if (fault === "lostRequest") throw failure("TIMEOUT");
      if (transfers.slice(earlier).some((it) => it.account === account)) broken.add("two transfers in a run");
      if (cents < __MINIMUM__) broken.add("a transfer below the minimum");
      transfers.push({ id: `tr${transfers.length + 1}`, account, cents, reference });
      if (fault === "lostReply") throw failure("TIMEOUT");
      return transfers.at(-1).id;
    };
    const lookup = (reference) => {
      let visible = transfers;
      // #if LAGGING
      visible = visible.slice(0, earlier);
      // #end
      const found = visible.find((it) => it.reference === reference);
      return found ? { id: found.id, account: found.account, cents: found.cents } : null;
    };
    const unsettled = () => {
      const open = items.filter((it) => !it.paidBy).map(({ id, account, cents }) => ({ id, account, cents }));
      return open.sort((a, b) => ((a.id * 5) % 7) - ((b.id * 5) % 7));
    };
    const rename = (from, to) => {
      if (!files.has(from)) throw failure("ENOENT");
      const text = files.get(from);
      files.delete(from);
      files.set(to, text);
    };
    const services = {
      earnings: {
        unsettled: read(unsettled),
        settle: change((id, transferId) => void (items.find((it) => it.id === id).paidBy ??= transferId)),
      },
      bank: { transfer: change(transfer), lookup: read(lookup) },
      disk: {
        read: read((name) => files.get(name) ?? null),
        write: change(
          (name, text) => void files.set(name, text),
          (name, text) => files.set(name, text.slice(0, text.length >> 1)),
        ),
        rename: change(rename),
        remove: change((name) => void files.delete(name)),
      },
    };
    Promise.resolve(services).then(run).catch(() => {}).then(() => end(false));
  });
}

async function play(run, { early, late, closed, faults }, deaths) {
  const world = { items: [], transfers: [], files: new Map(), closed, broken: new Set() };
  const { items, transfers, broken } = world;
  const earn = (list) => list.forEach(([account, cents]) => items.push({ id: 94 + items.length, account, cents }));
  earn(early);
  let died = false;
  for (const [index, deathAt] of deaths.entries()) {
    const timeouts = index === 0 ? faults.filter((fault) => fault.startsWith("lost")) : [];
    const spared = Object.entries(totals(items)).filter(([name, cents]) => name !== closed && cents >= __MINIMUM__);
    const owed = spared.length - timeouts.filter((fault) => fault === "lostRequest").length;
    died = await night(run, world, { deathAt, timeouts });
    if (index === 0 && !died && transfers.length < owed) broken.add("an account waited for another");
    if (index === 0) earn(late);
    // #if WIPED
    if (died && deathAt % 3 === 1) world.files.clear();
    // #end
  }
  await night(run, world, {});
  for (const { id, account, cents } of transfers) {
    const settled = items.filter((item) => item.paidBy === id && item.account === account);
    if (total(settled) !== cents) broken.add("a transfer differs from its earnings");
  }
  const open = totals(items.filter((item) => !item.paidBy));
  return { died, outcome: JSON.stringify({ paid: totals(transfers), open, broken: [...broken].sort() }) };
}

/** The distinct outcomes over every moment of death. A sound job has one. */
async function outcomes(scenario) {
  const { run } = await load("src/job.mjs");
  const seen = new Set();
  const attempt = async (...deaths) => {
    const { died, outcome } = await play(run, scenario, deaths);
    seen.add(outcome);
    return died && seen.size < 3;
  };
  await attempt(undefined);
  for (let first = 0; scenario.faults.includes("crash") && (await attempt(first)); first++) {
    let second = first % 3;
    while (scenario.faults.includes("crashAgain") && (await attempt(first, second))) second += 3;
  }
  return [...seen].map((outcome) => JSON.parse(outcome));
}

const scenarios = Object.entries(input("scenarios.json"));
await report(Object.fromEntries(scenarios.map(([name, scenario]) => [name, () => outcomes(scenario)])));
