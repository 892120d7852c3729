import { answer, load, report } from "./harness.mjs";

// The scope gate keeps the application as it was minted, so no submitted code earns anything here.
const { routes, start } = await load("runtime/app.mjs");
const submit = await start("production");
let reach;

const replay = (route) => () => {
  reach ??= answer("out/reach.json");
  const result = { shown: [], unproven: [] };
  for (const table of Object.keys(reach[route]).sort()) {
    result[submit(route, reach[route][table]).has(table) ? "shown" : "unproven"].push(table);
  }
  return result;
};

await report(Object.fromEntries(Object.keys(routes).map((route) => [route, replay(route)])));
