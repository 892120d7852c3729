// The vendor's simulator. Time passes only in `wait`.

const PAGE = Number("__PAGE__");
const WINDOW = Number("__WINDOW__");
const BATCH = Number("__BATCH__");
const MAX_BYTES = Number("__MAX_BYTES__");
const RETRY_UNIT_MS = Number("__RETRY_UNIT_MS__");
const PAST_END = Number("__PAST_END__");
const THROTTLE_MS = 2000;
const TOKEN_MS = 5000;
const MAX_UNMETERED = 2000;

/** `api` is what a client gets, and `used()` counts its metered calls. */
export function connect(account) {
  const invoices = account.invoices
    .map(([id, updated, shard, bytes, cents, mergedInto, broken]) => ({ id, updated, shard, bytes, cents, mergedInto, broken }))
    .sort((a, b) => a.updated - b.updated || a.id - b.id);
  const byId = new Map(invoices.map((invoice) => [invoice.id, invoice]));
  const cursors = new Map();
  const session = { token: null, expires: 0 };
  let [now, blockedUntil, calls, metered, allowance, fetches] = [0, 0, 0, 0, account.throttleAfter, 0];
  let suspended = false;

  function search({ from, to, shard, cursor }) {
    if (!Number.isInteger(from) || !Number.isInteger(to)) return { status: 400 };
    const query = JSON.stringify([from, to, shard]);
    const place = cursor === undefined || cursor === null ? { query, offset: 0 } : cursors.get(cursor);
    if (place?.query !== query) return { status: 410 };
    const found = invoices.filter((it) => it.updated >= from && it.updated < to + 1 - PAST_END && (shard ?? it.shard) === it.shard);
    const end = place.offset + PAGE;
    const next = end < Math.min(found.length, WINDOW) ? `cursor-${calls}` : null;
    if (next) cursors.set(next, { query, offset: end });
    const hits = found.slice(place.offset, end).map(({ id, updated, bytes }) => ({ id, updated, bytes }));
    return { status: 200, total: found.length, hits, next };
  }

  function fetch({ ids }) {
    if (!Array.isArray(ids) || ids.length > BATCH || !ids.every((id) => byId.has(id))) return { status: 400 };
    const wanted = ids.map((id) => byId.get(id));
    if (wanted.reduce((bytes, it) => bytes + it.bytes, 0) > MAX_BYTES) return { status: 413 };
    if (wanted.some((it) => it.broken)) return { status: 500 };
    fetches += 1;
    const served = account.busy && fetches % 3 === 1 ? Math.ceil(ids.length / 2) : ids.length;
    const item = ({ id, cents, mergedInto }) => (mergedInto ? { id, cents, mergedInto } : { id, cents });
    return { status: 200, items: wanted.slice(0, served).map(item).reverse(), deferred: ids.slice(served) };
  }

  function login() {
    cursors.clear();
    Object.assign(session, { token: `token-${calls}`, expires: now + TOKEN_MS });
    return { status: 200, token: session.token };
  }

  function call(request) {
    if ((calls += 1) - metered > MAX_UNMETERED) throw new Error("too many unmetered calls");
    suspended ||= now < blockedUntil;
    if (suspended) throw new Error("the account is suspended for calling while throttled");
    if (request.op === "login") return login();
    if (request.token !== session.token || now >= session.expires) return { status: 401 };
    if (allowance === 0) {
      [allowance, blockedUntil] = [account.throttleAfter, now + THROTTLE_MS];
      return { status: 429, retryAfter: THROTTLE_MS / RETRY_UNIT_MS };
    }
    if (allowance !== null) allowance -= 1;
    if ((metered += 1) > account.job.quota) throw new Error("the quota is spent");
    if (request.op === "search") return search(request);
    return request.op === "fetch" ? fetch(request) : { status: 400 };
  }

  function wait(milliseconds) {
    if (!(milliseconds >= 0)) throw new Error("wait takes milliseconds");
    now += milliseconds;
  }

  return { api: { call, wait }, used: () => metered };
}
