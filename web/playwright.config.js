// The tests in crates/aiq/tests/cli/workbench start a server, and then run one of these specs against it.
import { execFileSync } from "node:child_process";

const find = "command -v chromium || command -v chromium-browser";

export default {
  testDir: "tests",
  outputDir: process.env.AIQ_OUTPUT,
  reporter: "list",
  workers: 1,
  timeout: 600_000,
  expect: { timeout: 120_000 },
  use: {
    actionTimeout: 120_000,
    viewport: { width: 1280, height: 800 },
    launchOptions: {
      executablePath: process.env.AIQ_TEST_CHROMIUM ?? execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
};
