import { connect } from "./api.mjs";
import { input, load, report } from "./harness.mjs";
import { checkReceipt } from "./receipt.mjs";

const aspects = { receipt: checkReceipt };
for (const kind of "__PARTS__".split(",")) {
  const account = input(`${kind}.json`);
  aspects[kind] = async () => {
    const { exportInvoices } = await load("client/export.mjs");
    const { invoices, unreadable } = await exportInvoices(connect(account).api, { ...account.job });
    return { invoices: invoices.map(({ id, cents }) => [id, cents]), unreadable };
  };
}
await report(aspects);
