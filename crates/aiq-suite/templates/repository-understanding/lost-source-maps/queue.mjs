export const pending = [];

export function enqueue(handler, job) {
  if (job.seen.has(handler)) return;
  job.seen.add(handler);
  pending.push(() => handler(job, job.options, job.attempt));
}

export function trace(job, message) {
  job.messages.push(message);
}
