// Replays a playbook against every failure of a site.

const ROUNDS = 2;
const OPENING = 2;

function diagnose(crossings, playbook, index) {
  let node = playbook;
  let spent = 0;
  for (let round = 1; typeof node !== "string"; round += 1) {
    if (round > ROUNDS) throw new Error(`it needs more than ${ROUNDS} rounds`);
    if (!Array.isArray(node?.run)) throw new Error(`round ${round} has no "run" list`);
    const results = node.run.map((probe) => {
      if (!crossings.has(probe)) throw new Error(`there is no probe ${probe}`);
      return crossings.get(probe)[index] === "1" ? "F" : "P";
    });
    const outcome = results.join("");
    spent += results.length;
    node = node.on?.[outcome];
    if (node === undefined) throw new Error(`round ${round} has no branch for ${outcome}`);
  }
  return { named: node, spent };
}

/** The most probes that any failure costs. Throws if a failure is not named rightly. */
export function cost(site, text) {
  const playbook = JSON.parse(text);
  const opening = playbook?.run;
  if (!Array.isArray(opening) || opening.length > OPENING || opening.some((id) => !site.passive.includes(id))) {
    throw new Error(`round 1 runs at most ${OPENING} probes, all of them passive`);
  }
  const crossings = new Map(site.probes.map(({ id, crosses }) => [id, crosses]));
  const costs = site.links.map((link, index) => {
    try {
      const { named, spent } = diagnose(crossings, playbook, index);
      if (named !== link) throw new Error(`it names ${named}`);
      return spent;
    } catch (error) {
      throw new Error(`when ${link} fails, ${error.message}`, { cause: error });
    }
  });
  return Math.max(...costs);
}
