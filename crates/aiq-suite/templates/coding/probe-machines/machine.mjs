/** The status after a history of probes. */
export function statusAfter({ start, states }, history) {
  let state = states[start];
  for (let at = 0; at < history.length; at += 1) state = states[history[at] === "P" ? state.pass : state.fail];
  return state.status;
}

/** Throws unless the table is well formed, fits the slots and agrees with every recording. */
export function verify(table, recordings) {
  const { start, states } = table;
  if (!Array.isArray(states)) throw new Error("states must be a list");
  if (states.length > recordings.slots) throw new Error(`${states.length} states for ${recordings.slots} slots`);
  const isState = (number) => Number.isInteger(number) && number >= 0 && number < states.length;
  const isWhole = (state) => isState(state?.pass) && isState(state.fail) && ["up", "down"].includes(state.status);
  if (!isState(start) || !states.every(isWhole)) throw new Error("the start or a state is malformed");
  const wrong = ["up", "down"].flatMap((status) => recordings[status].filter((it) => statusAfter(table, it) !== status));
  if (wrong.length > 0) throw new Error(`${wrong.length} recordings disagree, such as ${wrong[0]}`);
  return true;
}
