import { answer, input, report } from "./harness.mjs";
import { verify } from "./key.mjs";

const aspect = (name) => [name, () => verify(answer(`rules/${name}.json`), input(`${name}.json`))];
await report(Object.fromEntries(input("catalogues.json").map(aspect)));
