import { expect, facts, panel, test, visit } from "./support";

test("a scheduled month shows its drop and its speed trials", async ({ page }) => {
  await visit(page, "");
  await expect(panel(page, "Alarms")).toContainText(`${facts.dropped}Mean task score fell`);
  await panel(page, "Alarms").getByRole("link", { name: facts.dropped }).first().click();
  await expect(panel(page, "Normal against Fast speed").getByLabel("Slot")).toBeVisible();
});
