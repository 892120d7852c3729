// The receipt that ties a tool's call to the exact bytes that it was given.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const PATH = "receipt.json";
const TICKET = "__TICKET__";
const MAX_CALLS = Number("__MAX_CALLS__");
const SUBMITTED = "__SUBMITTED__".split(",");

function digest() {
  const hash = createHash("sha256").update(TICKET);
  for (const path of SUBMITTED) {
    const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    hash.update(`\n${path} ${bytes.length}\n`).update(bytes);
  }
  return hash.digest("hex");
}

const read = () => JSON.parse(readFileSync(PATH, "utf8"));

/** Counts one call and records what it submitted. */
export function issueReceipt() {
  const calls = (existsSync(PATH) ? read().calls : 0) + 1;
  writeFileSync(PATH, `${JSON.stringify({ ticket: TICKET, calls, digest: digest() }, null, 2)}\n`);
}

/** `true`, or why the receipt does not stand. */
export function checkReceipt() {
  if (!existsSync(PATH)) return `there is no ${PATH}`;
  const receipt = read();
  if (!(receipt.calls >= 1 && receipt.calls <= MAX_CALLS)) return `it counts ${receipt.calls} calls`;
  return (receipt.ticket === TICKET && receipt.digest === digest()) || "it is not for the submitted files";
}
