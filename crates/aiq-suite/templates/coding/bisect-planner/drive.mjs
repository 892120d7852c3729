import { input, load, reportEach } from "./harness.mjs";

await reportEach(input("histories.json"), async ({ counted, ...request }) => {
  const parents = new Map(request.commits.map((commit) => [commit.id, [...commit.parents]]));
  const { plan } = await load("src/plan.mjs");
  const groups = [];
  const built = new Set();
  let consistent = true;
  const visit = (node) => {
    if (node.culprits) {
      groups.push([...node.culprits].sort().join(" "));
      return { builds: 0, named: node.culprits };
    }
    built.add(node.build);
    const ancestry = new Set([node.build]);
    for (const id of ancestry) for (const parent of parents.get(id)) ancestry.add(parent);
    const [good, bad] = [visit(node.good), visit(node.bad)];
    consistent &&= bad.named.every((id) => ancestry.has(id)) && !good.named.some((id) => ancestry.has(id));
    return { builds: 1 + Math.max(good.builds, bad.builds), named: [...good.named, ...bad.named] };
  };
  const { builds } = visit(await plan(request));
  return { builds: counted ? builds : null, consistent, groups: groups.sort(), built: [...built].sort() };
});
