// Prices what is left over and what is lacking at each shutdown.
export const entry = "src/order.mjs";
export const better = "lower";

const MOST = 1000;

/** @type {Judge["judge"]} */
export function judge(submission, { parts, procedures, shutdowns }) {
  submission.call("prepare", parts, procedures);
  let surplusCost = 0;
  let shortageCost = 0;
  for (const { plan, needed, late } of shutdowns) {
    const reply = submission.call("order", plan);
    for (const { name, supplier, holding, shortage } of parts) {
      const asked = reply?.[name];
      const ordered = typeof asked === "number" ? Math.min(MOST, Math.max(0, Math.floor(asked))) : 0;
      const surplus = (late.includes(supplier) ? Math.floor(ordered / 2) : ordered) - (needed[name] ?? 0);
      if (surplus > 0) surplusCost += surplus * holding;
      else shortageCost -= surplus * shortage;
    }
  }
  const count = shutdowns.length;
  return { figure: (surplusCost + shortageCost) / count, holding: surplusCost / count, shortage: shortageCost / count };
}
