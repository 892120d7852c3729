// Links the records that share a name and agree on enough else, and takes the connected groups.

function weigh(a, b) {
  const names = [a.given, a.family].filter((name) => name === b.given || name === b.family).length;
  const dates = !a.born || !b.born ? 0 : a.date === b.date ? 4 : a.day === b.day ? 3 : -2;
  const agrees = (field) => Number(a[field] !== "" && a[field] === b[field]);
  return a.source === b.source ? 0 : 2 * names + dates + agrees("postcode") + 2 * agrees("phone");
}

export function merge(given) {
  const records = given.map((it) => ({ ...it, date: it.born.split("-").sort().join(), day: it.born.slice(5) }));
  const leaders = records.map((_, at) => at);
  const leader = (at) => (leaders[at] === at ? at : (leaders[at] = leader(leaders[at])));
  const blocks = new Map();
  records.forEach((record, at) => {
    for (const name of [record.given, record.family].filter((it) => it.length > 1)) {
      const block = blocks.get(name) ?? blocks.set(name, []).get(name);
      for (const other of block) if (weigh(record, records[other]) >= 5) leaders[leader(at)] = leader(other);
      block.push(at);
    }
  });
  return records.map((_, at) => leader(at));
}
