import { answer, input, report } from "./harness.mjs";
import { replay } from "./replay.mjs";

const aspect = (name) => [name, () => replay(input(`${name}.json`), answer(`schedules/${name}.json`))];
await report(Object.fromEntries(input("incidents.json").map(aspect)));
