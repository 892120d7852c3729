// Adds a reporter to the arguments of Jest, Vitest or Mocha, however the project starts it.
const { realpathSync } = require("node:fs");
const { basename, join } = require("node:path");

const file = join(process.env.AIQ_RESULTS, String(process.pid));
/** Vitest has had `--bail` since 0.31. */
function isEarlyVitest() {
  try {
    return /^0\.([12]?\d|30)\./.test(require(join(realpathSync(process.argv[1]), "../package.json")).version);
  } catch {
    return false;
  }
}
const added = {
  jest: ["--json", `--outputFile=${file}`, "--bail=0", "--ci", "--coverage=false"],
  vitest: ["--run", "--reporter=default", "--reporter=json", `--outputFile.json=${file}`],
  mocha: ["--reporter", join(__dirname, "mocha-reporter.cjs"), "--no-bail"],
}[/^_?(jest|vitest|mocha)(\.m?js)?$/.exec(basename(process.argv[1] ?? ""))?.[1]];

if (added) {
  if (added.includes("--run") && !isEarlyVitest()) added.push("--bail=0");
  const typed = process.argv.filter((word, position) => position < 2 || !/\.(test|spec)\.\w+$/.test(word));
  const end = process.argv.indexOf("--", 2);
  const own = process.argv.splice(2, (end < 0 ? Infinity : end) - 2).filter((word) => !/^(-b|--bail(=.*)?)$/.test(word));
  process.argv.splice(2, 0, ...own, ...added);
  // Tests can share the runner's process, and must find its arguments as a whole run has them. Jest reads them at once.
  const restore = () => process.argv.splice(0, Infinity, ...typed);
  if (added.includes("--json")) process.nextTick(restore);
  else process.once("aiq-reporting", restore);
  // What the tests start themselves is left alone.
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(`--require "${__filename}"`, "").trim();
}
