// Carries a line along a job's route.
import { SHELLS } from "./shells.mjs";

function typed(text) {
  const line = text.replace(/[\r\n]+$/, "");
  if (!/^[ -~]*$/.test(line)) throw new Error("the file must be one line of printable ASCII");
  return line;
}

/** The words that the last host gets. `observe` is told what each host receives. */
export function deliver(job, text, observe = () => {}) {
  let line = typed(text);
  let words;
  for (const [index, { host, shell }] of job.route.entries()) {
    observe(host, line);
    try {
      words = SHELLS[shell](line);
    } catch (error) {
      throw new Error(`at ${host}, ${error.message}`, { cause: error });
    }
    const next = job.route[index + 1]?.host;
    if (next && (words[0] !== "hop" || words[1] !== next)) throw new Error(`at ${host}, expected hop ${next}`);
    line = words.slice(2).join(" ");
  }
  return words;
}

/** The line's length. Throws unless it delivers the job's arguments. */
export function cost(job, text) {
  const arrived = JSON.stringify(deliver(job, text));
  if (arrived !== JSON.stringify(job.arguments)) throw new Error(`the last host gets ${arrived}`);
  return typed(text).length;
}
