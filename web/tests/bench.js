// Times pages of the server at the given address, each in a fresh browser context with nothing cached.
import { chromium } from "@playwright/test";

import settings from "../playwright.config.js";

const ROUNDS = 5;
const browser = await chromium.launch(settings.use.launchOptions);

/** The milliseconds from the start of navigation until every figure is there and every chart is drawn. */
function usable() {
  const isWhole = document.querySelector(".chart") && !document.querySelector(".loading, .chart:not(:has(svg text))");
  return isWhole && performance.now();
}

/** With headers, as it came over the wire. */
function transferred() {
  return performance.getEntries().reduce((bytes, entry) => bytes + (entry.transferSize ?? 0), 0);
}

for (const path of ["/", "/trends?period=all"]) {
  const [times, sizes] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ viewport: settings.use.viewport });
    await page.goto(process.argv[2] + path, { waitUntil: "commit" });
    times.push(Math.round(await (await page.waitForFunction(usable)).jsonValue()));
    sizes.push(await page.evaluate(transferred));
    await page.close();
  }
  console.log(`page ${path}: usable after ${times.join(", ")} ms; ${Math.round(Math.max(...sizes) / 1000)} kB`);
}
await browser.close();
