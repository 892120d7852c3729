import { readFileSync } from "node:fs";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

export { expect };

/** The link that `aiq serve` printed, and whatever the command line said of the same results. */
export const { link, ...facts } = JSON.parse(readFileSync(process.env.AIQ_FACTS, "utf8"));
export const origin = link.split("#")[0];
export const PAGES = ["", "compare", "trends", "runs", "run", "calibration", "method"];

/** Every test also fails on a console error, a dialog or a request to another origin. */
export const test = base.extend({
  faults: [
    async ({ page }, use) => {
      const faults = [];
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
      page.on("request", (request) => request.url().startsWith(origin) || faults.push(`request: ${request.url()}`));
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export async function settle(page) {
  await expect(page.locator("h1")).toBeVisible();
  await expect(page.locator(".loading, .chart:not(:has(svg text))")).toHaveCount(0);
}

export async function visit(page, path) {
  await page.goto(origin + path);
  await settle(page);
}

/** Asks axe in both themes, and then looks at the page on a phone. */
export async function audit(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const serious = (await axe.analyze()).violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(
      serious.map(({ id, nodes }) => [page.url(), colorScheme, id, nodes[0].html, nodes[0].failureSummary]),
    ).toEqual([]);
  }
  const wide = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 740 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), { message: page.url() }).toBe(360);
  await page.setViewportSize(wide);
}

export function panel(page, name) {
  return page.getByRole("region", { name, exact: true });
}

/** A table's rows, each by its headings. */
export function rowsOf(holder) {
  return holder.locator("table").evaluate((table) => {
    const [headings, ...rows] = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
    return rows.map((row) => Object.fromEntries(headings.map((heading, column) => [heading, row[column]])));
  });
}

export async function download(page, format, title) {
  const arrival = page.waitForEvent("download");
  await page.getByRole("button", { name: `Download ${format} of ${title}`, exact: true }).click();
  return readFileSync(await (await arrival).path(), "utf8");
}

/** The leaderboard has the very text of the terminal's table, and its download the very numbers of the JSON. */
export async function expectLeaderboard(page, { text, json }, score, interval) {
  const [headings, ...lines] = text
    .slice(text.indexOf("Rank"))
    .split("\n")
    .map((line) => line.trim().split(/\s{2,}/));
  const printed = lines
    .slice(0, json.configs.length)
    .map((line) => Object.fromEntries(headings.map((it, at) => [it, line[at]])));
  const same = ["Configuration", "Rank", score, "Strict pass", "Wilson 95%", "Coverage"];
  const perTask = ["Time", "Tokens out", "Cost"];
  const shown = await rowsOf(panel(page, "Leaderboard"));
  const texts = (rows, ends, suffix) =>
    rows.map((row) => [...same, ends, ...perTask.map((it) => it + suffix)].map((it) => row[it])).sort();
  expect(texts(shown, interval[0], " per task")).toEqual(texts(printed, interval[1], "/task"));
  expect(shown.map((row) => row.Rank)).toEqual(printed.map((row) => row.Rank));
  const saved = JSON.parse(await download(page, "JSON", "Leaderboard"));
  for (const { id, quality, aiq, strict_pass, wall_ms } of json.configs) {
    const row = saved.find(({ config }) => config === id);
    expect(row).toMatchObject({ quality, aiq: aiq?.score ?? null, wilson_low: strict_pass.low, wall_ms });
  }
  const best = json.configs.filter((config) => config.tied_ranks[0] === 1);
  expect((await page.locator(".chips li").allTextContents()).sort()).toEqual(best.map(({ id }) => id).sort());
  await expect(page.locator("h1")).toHaveText(json.recommendation.verdict);
}
