// Blames a change that edits the test's area, quarantines a test that has just failed for another, or else retries.
const lastFailures = new Map();

export function triage({ minute, test, area }) {
  const isRepeat = minute - (lastFailures.get(test) ?? -Infinity) < 120;
  lastFailures.set(test, minute);
  if (test.startsWith(`${area}/`)) return "blame";
  return isRepeat ? "quarantine" : "retry";
}
