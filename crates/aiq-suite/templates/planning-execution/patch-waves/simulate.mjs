/** The number of waves. Throws if the plan breaks a rule. */
export function simulate(cluster, plan) {
  if (!Array.isArray(plan) || !plan.every(Array.isArray)) throw new Error("a plan is a list of lists");
  const waveOf = new Array(cluster.hosts).fill(0);
  plan.forEach((wave, index) => {
    if (wave.length > cluster.mostDown) throw new Error(`wave ${index + 1} takes down ${wave.length} hosts`);
    for (const host of wave) {
      if (!Number.isInteger(host) || waveOf[host] !== 0) throw new Error(`host ${host} is unknown or listed twice`);
      waveOf[host] = index + 1;
    }
  });
  if (waveOf.includes(0)) throw new Error(`host ${waveOf.indexOf(0)} is never patched`);
  for (const replicas of cluster.shards) {
    const [a, b, c] = replicas.map((host) => waveOf[host]);
    if (a === b || b === c || a === c) throw new Error(`the shard on hosts ${replicas.join(", ")} loses its quorum`);
  }
  return plan.length;
}
