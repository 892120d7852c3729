import { readdirSync, readFileSync } from "node:fs";
import { verify } from "../src/machine.mjs";

const root = new URL("../", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

for (const file of readdirSync(new URL("recordings", root)).sort()) {
  try {
    verify(read(`machines/${file}`), read(`recordings/${file}`));
    console.log(`${file}: agrees and fits`);
  } catch (error) {
    console.log(`${file}: ${error.message}`);
    process.exitCode = 1;
  }
}
