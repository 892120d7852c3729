// A transfer is named after its newest earning, which is settled last and so stays in view until the end.
const reference = (earning) => `upto-${earning.id}`;

export async function run({ earnings, bank }) {
  const open = (await earnings.unsettled()).sort((a, b) => a.id - b.id);
  const settle = async (items, transferId) => {
    for (const item of items) await earnings.settle(item.id, transferId);
  };
  for (const account of new Set(open.map((earning) => earning.account))) {
    const unpaid = [];
    for (const earning of open.filter((item) => item.account === account)) {
      unpaid.push(earning);
      const earlier = await bank.lookup(reference(earning));
      if (earlier) await settle(unpaid.splice(0), earlier.id);
    }
    const cents = unpaid.reduce((sum, item) => sum + item.cents, 0);
    if (cents < __MINIMUM__) continue;
    try {
      await settle(unpaid, await bank.transfer({ account, cents, reference: reference(unpaid.at(-1)) }));
    } catch (error) {
      if (error.code !== "CLOSED" && error.code !== "TIMEOUT") throw error;
    }
  }
}
