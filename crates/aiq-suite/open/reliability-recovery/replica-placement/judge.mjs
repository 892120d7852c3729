// Places every volume, and then counts those that each outage takes out.
export const entry = "src/place.mjs";
export const better = "lower";

const REPLICAS = 3;
const OUT_FROM = 2;

/** @type {Judge["judge"]} */
export function judge(submission, { hosts, volumes, outages }) {
  submission.call("prepare", hosts);
  const held = /** @type {Record<string, number[]>} */ (Object.fromEntries(hosts.map(({ name }) => [name, []])));
  volumes.forEach(({ candidates }, volume) => {
    const reply = submission.call("place", candidates);
    const chosen = Array.isArray(reply) ? reply.filter((name) => candidates.includes(name)) : [];
    for (const name of [...new Set([...chosen, ...candidates])].slice(0, REPLICAS)) held[name].push(volume);
  });
  const replicasDown = new Uint8Array(volumes.length);
  let out = 0;
  for (const { down } of outages) {
    replicasDown.fill(0);
    for (const name of down) {
      for (const volume of held[name]) if (++replicasDown[volume] === OUT_FROM) out++;
    }
  }
  return { figure: (1e6 * out) / volumes.length / outages.length };
}
