// Lists the articles whose title has the first word of the query.
let allArticles = [];

export function prepare(articles) {
  allArticles = articles;
}

export function rank({ text }) {
  const [first] = text.split(" ");
  return allArticles
    .filter(({ title }) => title.includes(first))
    .slice(0, 5)
    .map(({ id }) => id);
}
