import { readdirSync, readFileSync } from "node:fs";
import { replay } from "./replay.mjs";

const root = new URL("../", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

for (const file of readdirSync(new URL("incidents", root)).sort()) {
  try {
    replay(read(`incidents/${file}`), read(`schedules/${file}`));
    console.log(`${file}: reproduced`);
  } catch (error) {
    console.log(`${file}: ${error.message}`);
    process.exitCode = 1;
  }
}
