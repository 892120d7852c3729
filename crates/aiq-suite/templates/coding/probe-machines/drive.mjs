import { answer, input, report } from "./harness.mjs";
import { verify } from "./machine.mjs";

const aspect = (name) => [name, () => verify(answer(`machines/${name}.json`), input(`${name}.json`))];
await report(Object.fromEntries(input("models.json").map(aspect)));
