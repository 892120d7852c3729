import { readdirSync, readFileSync } from "node:fs";
import { verify } from "./steps.mjs";

const root = new URL("../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");

for (const name of readdirSync(new URL("conformance", root)).sort().map((file) => file.replace(".json", ""))) {
  try {
    verify(read(`src/${name}.mjs`), JSON.parse(read(`conformance/${name}.json`)));
    console.log(`${name}: conforms`);
  } catch (error) {
    console.log(`${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
