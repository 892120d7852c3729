import { readdirSync, readFileSync } from "node:fs";
import { verify } from "./collect.mjs";

const root = new URL("../", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

for (const file of readdirSync(new URL("heaps", root)).sort()) {
  try {
    verify(read(`heaps/${file}`), read(`weak/${file}`));
    console.log(`${file}: fixed`);
  } catch (error) {
    console.log(`${file}: ${error.message}`);
    process.exitCode = 1;
  }
}
