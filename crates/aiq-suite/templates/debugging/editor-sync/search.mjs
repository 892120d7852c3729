import { width } from "./positions.mjs";

const fold = (text) => [...text].map((character) => character.toLowerCase());

/** The start and end columns of each match in one line. */
export function findIn(line, needle, encoding) {
  const [characters, folded, wanted] = [[...line], fold(line), fold(needle)];
  const column = (count) => width(characters.slice(0, count).join(""), encoding);
  const found = [];
  for (let at = 0; at < folded.length; at += 1) {
    if (!wanted.every((character, step) => folded[at + step] === character)) continue;
    found.push([column(at), column(at + wanted.length)]);
    at += wanted.length - 1;
  }
  return found;
}

export function preview(line, bytes) {
  let kept = "";
  for (const cluster of line.match(/\P{M}\p{M}*|\p{M}+/gu) ?? []) {
    if (Buffer.byteLength(kept + cluster) > bytes) return `${kept}__CUT_MARK__`;
    kept += cluster;
  }
  return kept;
}
