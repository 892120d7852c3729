import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { report, text } from "./harness.mjs";

const FORMS = {
  inline: /\[(?<text>note \d+)\]\((?<to>[^)]*)\)/g,
  reference: /\[(?<text>note \d+)\]\[(?<label>[^\]]*)\]/g,
  html: /<a href="(?<to>[^"]*)">(?<text>note \d+)<\/a>/g,
};

function parse(source) {
  const page = { title: [], sections: [], labels: new Map() };
  let fenced = false;
  for (const line of source.split("\n").map((it) => it.trimEnd()).filter(Boolean)) {
    const [, label, to] = /^\[([^\]]+)\]:\s*(\S+)$/.exec(line) ?? [];
    if (line.startsWith("```")) fenced = !fenced;
    if (!fenced && label) {
      if (!page.labels.has(label.toLowerCase())) page.labels.set(label.toLowerCase(), to);
    } else if (!fenced && line.startsWith("## ")) {
      const base = line.slice(3).toLowerCase().replace(/[^a-z0-9 -]/g, "").replaceAll(" ", "-");
      let anchor = base;
      for (let n = 1; page.sections.some((it) => it.anchor === anchor); n += 1) anchor = `${base}-${n}`;
      page.sections.push({ heading: line.slice(3), anchor, prose: "", code: [] });
    } else if (page.sections.length === 0) {
      page.title.push(line);
    } else if (fenced || line.includes("`")) {
      page.sections.at(-1).code.push(line);
    } else {
      page.sections.at(-1).prose += line;
    }
  }
  return page;
}

let pages;
function site() {
  const paths = () => readdirSync("handbook", { recursive: true }).filter((path) => path.endsWith(".md"));
  return (pages ??= new Map(paths().map((path) => [`/${path}`, parse(text(`handbook/${path}`))])));
}

const topic = (section) => /^Topic (\d+)/.exec(section?.prose)?.[1] ?? null;
const eachPage = (read) => () => Object.fromEntries([...site()].map(([path, page]) => [path, read(page, path)]));

const links = (pattern) => eachPage((page, path) =>
  page.sections.flatMap((section) => [...section.prose.matchAll(pattern)]).map(({ groups }) => {
    const [file, anchor] = (groups.to ?? page.labels.get(groups.label.toLowerCase()) ?? "").split("#");
    const target = file ? site().get(posix.resolve(posix.dirname(path), file)) : page;
    return `${groups.text} to ${topic(target?.sections.find((section) => section.anchor === anchor))}`;
  }));

const wording = (section) => Object.values(FORMS).reduce((prose, form) => prose.replace(form, "$<text>"), section.prose);

await report({
  outline: eachPage((page) => [...page.title, ...page.sections.map((it) => `${topic(it)} ${it.heading}`)]),
  wording: eachPage((page) => page.sections.map(wording)),
  code: eachPage((page) => page.sections.flatMap((section) => section.code)),
  inline: links(FORMS.inline),
  reference: links(FORMS.reference),
  html: links(FORMS.html),
});
