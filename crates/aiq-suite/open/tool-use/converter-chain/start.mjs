let plain = [];

export function prepare(commands) {
  plain = commands.filter((command) => !command.options.length).sort((a, b) => a.cost - b.cost);
}

/** The cheapest tool that claims the format, without options. */
export function next({ format }, failed) {
  return failed.length ? null : plain.find((command) => command.formats.includes(format)).name;
}
