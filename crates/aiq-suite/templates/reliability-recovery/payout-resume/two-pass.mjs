// First finishes what earlier runs left, from the newest earning down, and then pays from a fresh listing.
export async function run({ earnings, bank }) {
  const listing = async () => (await earnings.unsettled()).sort((a, b) => b.id - a.id);
  const paidBy = new Map();
  const repairs = [];
  for (const { id, account } of await listing()) {
    const transfer = (await bank.lookup(String(id))) ?? paidBy.get(account);
    paidBy.set(account, transfer);
    if (transfer) repairs.unshift([id, transfer.id]);
  }
  for (const repair of repairs) await earnings.settle(...repair);

  const due = {};
  for (const { id, account, cents } of await listing()) {
    due[account] ??= { account, cents: 0, reference: String(id), ids: [] };
    due[account].cents += cents;
    due[account].ids.unshift(id);
  }
  const pay = async ({ ids, ...order }) => {
    const transferId = await bank.transfer(order).catch(() => null);
    if (transferId) for (const id of ids) await earnings.settle(id, transferId);
  };
  await Promise.all(Object.values(due).filter(({ cents }) => cents >= __MINIMUM__).map(pay));
}
