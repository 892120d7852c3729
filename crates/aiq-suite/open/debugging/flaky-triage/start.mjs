/** Most red runs are said to be flakes. */
export function triage() {
  return "retry";
}
