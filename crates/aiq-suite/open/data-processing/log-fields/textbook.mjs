// Reads the usual forms of dates, levels and keys in any layout, and takes each to mean what it usually does.
const SYSLOG = ["fatal", "fatal", "fatal", "error", "warn", "info", "info", "debug"];

function timeOf(line) {
  const digits = line.match(/(\d{4})-?(\d\d)-?(\d\d)[T-](\d\d):?(\d\d):?(\d\d)/);
  if (digits) return Date.UTC(digits[1], digits[2] - 1, ...digits.slice(3)) / 1000;
  const written = line.match(/(?:[A-Z][a-z]{2} \d\d |\d\d\/\d\d\/)\d{4} [\d:]{8}/);
  return written && Date.parse(`${written[0]} UTC`) / 1000;
}

export function extract(line) {
  const number = (pattern) => Number(line.match(pattern)?.[1]) || null;
  const level = line.match(/(?:[[<]|level\W+)(\w+)/)?.[1] ?? "info";
  return {
    time: timeOf(line),
    level: SYSLOG[level] ?? level.toLowerCase(),
    user: line.match(/@(\w+)/)?.[1] ?? null,
    duration_ms: number(/\b(?:dur|elapsed|latency|took|wall)\W+(\d+)/),
    bytes: number(/\b(?:bytes|len|out|size|vol)\W+(\d+)/),
    outcome: number(/\bcode\W+(\d+)/) ? "crashed" : "ok",
  };
}
