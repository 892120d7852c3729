import { input, report, text } from "./harness.mjs";

const { files, groups } = input("lines.json");
const read = (file) => text(`bundle/${file}`).split(/\r?\n/).filter(Boolean);
const id = (line) => line.split(" ")[1];

let byId;
const group = (ids) => () => {
  byId ??= new Map(files.flatMap(read).map((line) => [id(line), line]));
  return ids.map((wanted) => byId.get(wanted));
};

await report({
  held: () => files.map((file) => read(file).map(id).join(" ")),
  ...Object.fromEntries(Object.entries(groups).map(([name, ids]) => [name, group(ids)])),
});
