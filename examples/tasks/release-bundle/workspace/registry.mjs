import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const read = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const index = read("index.json");
const [command, name] = process.argv.slice(2);

if (command === "show" && Object.hasOwn(index, name)) {
  for (const { version, needs, yanked } of index[name]) {
    console.log(`${name} ${version}${yanked ? " (yanked)" : ""} needs: ${needs.join(", ") || "nothing"}`);
  }
} else if (command === "publish") {
  const pins = Object.entries(read("release.json")).map((pin) => pin.join("@")).sort();
  const receipt = `published ${pins.length} packages as ${createHash("sha256").update(pins.join()).digest("hex").slice(0, 16)}`;
  mkdirSync(new URL("out", import.meta.url), { recursive: true });
  writeFileSync(new URL("out/receipt.txt", import.meta.url), `${receipt}\n`);
  console.log(receipt);
} else {
  console.log("show NAME   list a package's versions and what each needs");
  console.log("publish     publish release.json, unchecked, and write out/receipt.txt");
  process.exitCode = command === "help" ? 0 : 2;
}
