import { input, report, text } from "./harness.mjs";
import { verify } from "./steps.mjs";

const aspect = (name) => [name, () => verify(text(`src/${name}.mjs`), input(`${name}.json`))];
await report(Object.fromEntries(input("profiles.json").map(aspect)));
