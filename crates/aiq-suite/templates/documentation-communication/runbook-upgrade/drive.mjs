import { input, report, text } from "./harness.mjs";

const { commands, runbooks } = input("release.json");
const BLOCK = /^```sh\n([^]*?)^```$/gm;
const read = (name) => text(`runbooks/${name}.md`).replaceAll("\r\n", "\n");

function behaviour(line) {
  const [tool, command, target, ...rest] = line.trim().split(/[\s=]+/);
  if (tool !== "opsctl" || !Object.hasOwn(commands, command)) throw new Error(`unknown command: ${line}`);
  const settings = { ...commands[command] };
  for (let at = 0; at < rest.length; at += 2) {
    if (!Object.hasOwn(settings, rest[at])) throw new Error(`${command} has no option ${rest[at]}`);
    settings[rest[at]] = rest[at + 1];
  }
  return { command, target, settings };
}

function calls(name) {
  const script = [...read(name).matchAll(BLOCK)].map((block) => block[1]).join("");
  return script.replaceAll("\\\n", "").split("\n").filter((line) => line.trim()).map(behaviour);
}

await report({
  ...Object.fromEntries(runbooks.map((name) => [name, () => calls(name)])),
  prose: () => runbooks.map((name) => read(name).replace(BLOCK, "COMMANDS").trim()),
});
