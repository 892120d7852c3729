// Leaves only the pages and their assets in out/, and gives each page a content security policy.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const isPage = (name) => name.endsWith(".html") && !/^(404|_)/.test(name);
for (const name of readdirSync("out")) {
  if (!isPage(name) && name !== "_next") rmSync(`out/${name}`, { recursive: true });
}

const pages = readdirSync("out")
  .filter(isPage)
  .map((name) => [`out/${name}`, readFileSync(`out/${name}`, "utf8")]);
const inline = pages.flatMap(([, page]) =>
  [...page.matchAll(/<script[^>]*>(.*?)<\/script>/gs)].map(([, code]) => code),
);
const hashes = new Set(
  inline.filter(Boolean).map((code) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`),
);
const policy = [
  "default-src 'none'",
  `script-src 'self' ${[...hashes].join(" ")}`,
  "style-src 'self'",
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const charset = '<meta charSet="utf-8"/>';
for (const [file, page] of pages) {
  if (!page.includes(charset)) throw new Error(`${file} has no place for the policy`);
  writeFileSync(
    file,
    page.replace(charset, `${charset}<meta http-equiv="Content-Security-Policy" content="${policy}"/>`),
  );
}
writeFileSync("out/policy.txt", policy);
