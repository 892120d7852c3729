export class History {
  #commits;

  constructor(commits) {
    this.#commits = new Map(commits.map((commit) => [commit.id, commit]));
  }

  parents(id) {
    return this.#commits.get(id).parents;
  }

  trailers(id, key) {
    return this.#commits.get(id).trailers.filter(([name]) => name === key).map(([, value]) => value);
  }

  ancestry(...ids) {
    const found = new Set(ids);
    for (const id of found) for (const parent of this.parents(id)) found.add(parent);
    return found;
  }
}
