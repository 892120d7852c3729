let names = [];
let turn = 0;

export function prepare(feeds) {
  names = feeds.map((feed) => feed.name);
}

/** Every feed in turn. */
export function poll() {
  return Array.from({ length: 6 }, () => names[turn++ % names.length]);
}
