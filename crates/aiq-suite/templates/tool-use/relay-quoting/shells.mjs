// How each shell splits a line into words. Anything that it would expand or interpret is an error.

/** `step(at, word)` consumes characters from `at` into `word.text`, and gives the next position. */
function split(line, step) {
  const words = [];
  let at = 0;
  while (at < line.length) {
    if (line[at] === " ") {
      at += 1;
      continue;
    }
    const word = { text: "", quote: null };
    while (at < line.length && (word.quote || line[at] !== " ")) at = step(at, word);
    if (word.quote) throw new Error(`a ${word.quote} is never closed`);
    words.push(word.text);
  }
  return words;
}

function plain(character, word, quotes, special) {
  if (character === word.quote) word.quote = null;
  else if (!word.quote && quotes.includes(character)) word.quote = character;
  else if (special.includes(character)) throw new Error(`the shell would interpret a ${character}`);
  else word.text += character;
}

function escaped(line, at, word) {
  if (at + 1 === line.length) throw new Error("the line ends in an escape");
  word.text += line[at + 1];
  return at + 2;
}

const sh = (line) =>
  split(line, (at, word) => {
    const escapes = !word.quote || (word.quote === '"' && '"\\$`'.includes(line[at + 1]));
    if (line[at] === "\\" && escapes) return escaped(line, at, word);
    plain(line[at], word, "'\"", { "'": "", '"': "$`" }[word.quote] ?? "$`;&|<>()*?#");
    return at + 1;
  });

const power = (line) =>
  split(line, (at, word) => {
    if (word.quote === "'" ? line.startsWith("''", at) : line[at] === "`") return escaped(line, at, word);
    plain(line[at], word, "'\"", { "'": "", '"': "$" }[word.quote] ?? "$;&|<>(){},#");
    return at + 1;
  });

function batch(typed) {
  const line = typed.replace(/%%?/g, (found) => {
    if (found === "%") throw new Error("the shell would interpret a %");
    return "%";
  });
  return split(line, (at, word) => {
    let end = at;
    while (line[end] === "\\") end += 1;
    const slashes = end - at;
    if (slashes === 0) {
      plain(line[at], word, '"', word.quote ? "" : "&|<>");
      return at + 1;
    }
    const beforeQuote = line[end] === '"';
    word.text += "\\".repeat(beforeQuote ? Math.floor(slashes / 2) : slashes);
    return beforeQuote && slashes % 2 === 1 ? escaped(line, end - 1, word) : end;
  });
}

export const SHELLS = { sh, power, batch };
