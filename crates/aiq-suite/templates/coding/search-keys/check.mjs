import { readdirSync, readFileSync } from "node:fs";
import { verify } from "../src/key.mjs";

const root = new URL("../", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

for (const file of readdirSync(new URL("indexes", root)).sort()) {
  try {
    verify(read(`rules/${file}`), read(`indexes/${file}`));
    console.log(`${file}: every key is right`);
  } catch (error) {
    console.log(`${file}: ${error.message}`);
    process.exitCode = 1;
  }
}
