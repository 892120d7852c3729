import { main, read, text, verdicts } from "./cli.mjs";
import { cost, parseHex, replay } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/capture.mjs COMMAND

  trace SITE [FILE]   Decode FILE, or else repro/SITE.hex, step by step, and say whether it crashes at SITE
  rehearse [SITE...]  Say how the decoder ends on repro/SITE.hex
  publish             Submit all the captures as they are, and write the receipt

A capture file is hexadecimal, two digits a byte. White space is ignored, and # starts a comment.
samples/healthy.hex decodes without error.

The format is defined by tools/decoder.mjs, with the firmware's constants in tools/profile.mjs. Decoding stops at
the first rejection or failed assertion. Only a failed assertion is a crash.`;

function trace(site, path = `repro/${site}.hex`) {
  const steps = [];
  const { crashedAt, summary } = replay(parseHex(text(path)), (step) => steps.push(step));
  return [...steps, summary, `${site} is ${crashedAt === site ? "reached" : "not reached"}`].join("\n");
}

function rehearse(site) {
  const report = read(`reports/${site}.json`);
  const size = cost(report, text(`repro/${site}.hex`));
  return `crashes there, with ${size} bytes; ${verdicts(report.budgets, size)}`;
}

await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands: { trace } });
