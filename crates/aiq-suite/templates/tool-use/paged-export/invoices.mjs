import { pathToFileURL } from "node:url";
import { connect } from "./api.mjs";
import { main, read } from "./cli.mjs";

const HELP = `Usage, from the workspace's root: node tools/invoices.mjs COMMAND

  rehearse [KIND...]  Run client/export.mjs on accounts/KIND.json
  publish             Submit the client as it is, and write the receipt

api.call(request) returns a response with a status. api.wait(milliseconds) lets simulated time pass.

{ op: "login" } gives { token }. A token lasts 5 seconds. Logging in ends the earlier token and all cursors.

{ op: "search", token, from, to, shard, cursor } gives { total, hits: [{ id, updated, bytes }], next }.
  Times are whole seconds. "from" is included and "to" is __END__. "shard", from 0 to 3, and "cursor" are optional.
  Hits come __PAGE__ a page, by time and then id. Repeat the query with "next" as its cursor until that is null.
  Only the first __WINDOW__ hits of a query can be reached. One shard never has that many in one second.

{ op: "fetch", token, ids } gives { items: [{ id, cents, mergedInto }], deferred: [id] }.
  It takes at most __BATCH__ ids, of at most __MAX_BYTES__ bytes in all. Deferred ids must be asked for again.
  "mergedInto" is present only on a merged invoice.

  400  A bad request                 413  Too many bytes
  401  A bad or expired token        429  Throttled. Any call in the next "retryAfter" __RETRY_UNIT__ suspends the account
  410  A bad or ended cursor         500  One of the ids is unreadable, and always will be

Every call counts against the job's quota, apart from logins and those answered with 401 or 429. A call past the
quota throws. Most quotas leave room for recovery. Those of plain and heavy accounts leave almost none.`;

async function rehearse(kind) {
  const account = read(`accounts/${kind}.json`);
  const { exportInvoices } = await import(pathToFileURL("client/export.mjs").href);
  const { api, used } = connect(account);
  const { invoices, unreadable } = await exportInvoices(api, { ...account.job });
  return `${invoices.length} invoices, ${unreadable.length} unreadable, ${used()} of ${account.job.quota} calls`;
}

await main({ help: HELP, parts: "__PARTS__".split(","), rehearse });
