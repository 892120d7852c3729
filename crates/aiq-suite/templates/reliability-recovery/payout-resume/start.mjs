const MINIMUM = __MINIMUM__;

export async function run({ earnings, bank }) {
  const accounts = new Map();
  for (const earning of await earnings.unsettled()) {
    accounts.set(earning.account, [...(accounts.get(earning.account) ?? []), earning]);
  }
  for (const [account, items] of [...accounts].sort(([a], [b]) => a.localeCompare(b))) {
    const cents = items.reduce((sum, item) => sum + item.cents, 0);
    if (cents <= MINIMUM) continue;
    const transferId = await bank.transfer({ account, cents, reference: "payout" });
    for (const item of items) await earnings.settle(item.id, transferId);
  }
}
