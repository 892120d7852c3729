export function observe({ requests, errors, latency }) {
  return errors / requests > 0.03 || latency > 600;
}
