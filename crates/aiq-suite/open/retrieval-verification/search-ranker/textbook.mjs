// BM25, with the title counted three times and ties going to the newer article.
const SATURATION = 1.2;
const LENGTH_SHARE = 0.75;
const postings = new Map();
let newestFirst;

const tokens = (text) => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];

export function prepare(articles) {
  newestFirst = articles.toSorted((a, b) => b.published - a.published);
  const texts = newestFirst.map(({ title, body }) => tokens(`${title} ${title} ${title} ${body}`));
  const meanLength = texts.flat().length / texts.length;
  for (const [at, words] of texts.entries()) {
    const damping = SATURATION * (1 - LENGTH_SHARE + (LENGTH_SHARE * words.length) / meanLength);
    for (const word of new Set(words)) {
      const count = words.filter((it) => it === word).length;
      if (!postings.has(word)) postings.set(word, []);
      postings.get(word).push({ at, weight: count / (count + damping) });
    }
  }
}

export function rank({ text }) {
  const scores = new Map();
  for (const word of tokens(text)) {
    const found = postings.get(word) ?? [];
    const rarity = Math.log(1 + (newestFirst.length - found.length + 0.5) / (found.length + 0.5));
    for (const { at, weight } of found) scores.set(at, (scores.get(at) ?? 0) + rarity * weight);
  }
  const best = [...scores.keys()].sort((a, b) => scores.get(b) - scores.get(a) || a - b);
  return best.slice(0, 5).map((at) => newestFirst[at].id);
}
