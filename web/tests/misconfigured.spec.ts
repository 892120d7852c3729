import { audit, expect, PAGES, test, visit } from "./support";

test("each page says that the store is out of reach, and nothing stands in for it", async ({ page }) => {
  for (const path of [...PAGES, "?source=local"]) {
    await visit(page, path);
    await expect(page.locator("h1")).toHaveText("Results are unavailable");
    await expect(page.locator("table, .chart, .card")).toHaveCount(0);
    await expect(page.locator("main")).not.toContainText(/simulated|aiq_private|permission/);
  }
  await audit(page);
});
