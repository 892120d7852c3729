import { verify } from "./collect.mjs";
import { answer, input, report } from "./harness.mjs";

const aspect = (name) => [name, () => verify(input(`${name}.json`), answer(`weak/${name}.json`))];
await report(Object.fromEntries(input("heaps.json").map(aspect)));
