// Links the records that agree on enough fields, and takes the connected groups.
const parts = (date) => date.split("-").sort().join();

function weigh(a, b) {
  const agrees = (field) => Number(a[field] !== "" && a[field] === b[field]);
  const isNearDate = a.born && b.born && (a.born.slice(5) === b.born.slice(5) || parts(a.born) === parts(b.born));
  const names = a.given.length > 1 && a.given === b.given ? 4 : Number(a.given[0] === b.given[0]) * 2;
  return (
    names + 4 * Number(Boolean(isNearDate) && !a.born.endsWith("-01")) + 2 * (agrees("postcode") | agrees("phone"))
  );
}

export function merge(records) {
  let labels = records.map((_, at) => at);
  records.forEach((a, first) => {
    for (let second = 0; second < first; second++) {
      if (weigh(a, records[second]) < 4) continue;
      const [from, to] = [labels[first], labels[second]];
      labels = labels.map((label) => (label === from ? to : label));
    }
  });
  return labels;
}
