const WINDOW = Number("__WINDOW__");
const BATCH = Number("__BATCH__");
const MAX_BYTES = Number("__MAX_BYTES__");
const RETRY_UNIT_MS = Number("__RETRY_UNIT_MS__");
const PAST_END = Number("__PAST_END__");
const SHARDS = [0, 1, 2, 3];

function sender(api) {
  let token;
  return (request) => {
    for (;;) {
      const response = api.call({ ...request, token });
      if (response.status === 401) token = api.call({ op: "login" }).token;
      else if (response.status === 429) api.wait(response.retryAfter * RETRY_UNIT_MS);
      else return response;
    }
  };
}

function scanByHalves(send, sizes, from, to, shard) {
  let cursor;
  do {
    const page = send({ op: "search", from, to: to + PAST_END, shard, cursor });
    if (page.status === 410) return scanByHalves(send, sizes, from, to, shard);
    if (page.total > WINDOW) {
      const middle = Math.floor((from + to) / 2);
      const pieces = from === to ? SHARDS.map((each) => [from, to, each]) : [[from, middle], [middle + 1, to]];
      return pieces.forEach((piece) => scanByHalves(send, sizes, ...piece));
    }
    for (const { id, bytes } of page.hits) sizes.set(id, bytes);
    cursor = page.next;
  } while (cursor);
}

function scanOnwards(send, sizes, from, to, shard) {
  let [cursor, reached] = [null, from];
  while (from <= to) {
    const page = send({ op: "search", from, to: to + PAST_END, shard, cursor });
    if (page.status === 410) {
      [cursor, from] = [null, reached];
      continue;
    }
    for (const { id, bytes } of page.hits) sizes.set(id, bytes);
    [cursor, reached] = [page.next, page.hits.at(-1)?.updated];
    if (cursor) continue;
    if (page.total <= WINDOW) return;
    if (reached === from) {
      for (const each of SHARDS) scanOnwards(send, sizes, from, from, each);
      reached += 1;
    }
    from = reached;
  }
}

const SCANS = { scanByHalves, scanOnwards };

function pack(ids, sizes) {
  const size = (id) => sizes.get(id) ?? 0;
  const batches = [];
  for (const id of ids.sort((a, b) => size(b) - size(a))) {
    let batch = batches.find((it) => it.ids.length < BATCH && it.bytes + size(id) <= MAX_BYTES);
    if (!batch) batches.push((batch = { ids: [], bytes: 0 }));
    batch.ids.push(id);
    batch.bytes += size(id);
  }
  return batches.map((batch) => batch.ids);
}

export function exportInvoices(api, { from, to }) {
  const send = sender(api);
  const sizes = new Map();
  SCANS.__SCAN__(send, sizes, from, to);

  const [invoices, unreadable, known] = [[], [], new Set(sizes.keys())];
  const waiting = [...known];
  function fetch(ids) {
    const { status, items, deferred } = send({ op: "fetch", ids });
    if (status !== 200) {
      if (ids.length === 1) unreadable.push(ids[0]);
      else [ids.splice(0, ids.length >> 1), ids].forEach(fetch);
      return;
    }
    waiting.push(...deferred);
    for (const { id, cents, mergedInto } of items) {
      if (!mergedInto) invoices.push({ id, cents });
      else if (!known.has(mergedInto)) {
        known.add(mergedInto);
        waiting.push(mergedInto);
      }
    }
  }
  while (waiting.length > 0) pack(waiting.splice(0), sizes).forEach(fetch);
  return { invoices: invoices.sort((a, b) => a.id - b.id), unreadable: unreadable.sort((a, b) => a - b) };
}
