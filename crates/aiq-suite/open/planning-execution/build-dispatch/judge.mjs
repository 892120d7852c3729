// Gives each job the machine that the submission names, and averages the run times.
export const entry = "src/dispatch.mjs";
export const better = "lower";

/** @type {Judge["judge"]} */
export function judge(submission, { machines, targets, batches }) {
  submission.call("prepare", machines, targets);
  let total = 0;
  let count = 0;
  for (const batch of batches) {
    /** @type {{ target: string, mode: string, files: number, seconds: number[] }[]} */
    const jobs = batch.jobs;
    const shown = jobs.map(({ target, mode, files }) => ({ target, mode, files }));
    const reply = submission.call("dispatch", { hour: batch.hour, idle: batch.idle, jobs: shown });
    const free = new Set(jobs.keys());
    const places = jobs.map((_, at) => (Array.isArray(reply) && free.delete(reply[at]) ? reply[at] : null));
    const leftOver = [...free];
    for (const [at, job] of jobs.entries()) total += job.seconds[places[at] ?? leftOver.shift()];
    count += jobs.length;
  }
  return { figure: total / count };
}
