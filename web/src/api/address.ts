// Where pages and answers are: on a server, or in the files that `aiq site` writes.

export type Query = Record<string, string | number | boolean | undefined>;

export function isCopy(): boolean {
  return document.querySelector('meta[name="aiq-copy"]') !== null;
}

function pairs(query: Query): [string, string][] {
  return Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
}

function search(query: Query): string {
  const text = new URLSearchParams(pairs(query)).toString();
  return text && `?${text}`;
}

export function pageAddress(page: string, query: Query): string {
  return `./${page === "index" ? "" : page + (isCopy() ? ".html" : "")}${search(query)}`;
}

/** In a copy, this gives the names of `file_name` in the server's `site.rs`. */
export function apiAddress(path: (string | number)[], query: Query = {}): string {
  if (!isCopy()) return `api/${path.map(encodeURIComponent).join("/")}${search(query)}`;
  const sorted = pairs(query).sort(([a], [b]) => (a < b ? -1 : 1));
  const spell = (byte: number): string =>
    String.fromCharCode(byte).replace(/[^a-z0-9-]/i, `_${byte.toString(16).padStart(2, "0")}`);
  const parts = [...path, ...sorted.flat()].map((part) => Array.from(new TextEncoder().encode(String(part)), spell));
  return `api/${parts.map((part) => part.join("")).join("/")}.json`;
}
