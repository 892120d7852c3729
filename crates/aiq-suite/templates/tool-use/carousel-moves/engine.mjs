// Runs a plan of carousel moves on a library.

const STRIDES = new Map([
  ["forward", 1],
  ["back", -1],
]);

/** The number of moves, and the cartridge in each slot after them. */
export function simulate(library, plan) {
  const drives = new Map(library.drives.map(({ name, loops }) => [name, loops]));
  const layout = new Map(Object.entries(library.current));
  let moves = 0;
  for (const [index, line] of plan.split("\n").entries()) {
    const [direction, drive, ...rest] = line.split("#")[0].trim().split(/\s+/);
    if (direction === "") continue;
    if (!STRIDES.has(direction) || drive === undefined || rest.length > 0) {
      throw new Error(`line ${index + 1}: expected forward DRIVE or back DRIVE`);
    }
    if (!drives.has(drive)) throw new Error(`line ${index + 1}: there is no drive ${drive}`);
    for (const slots of drives.get(drive)) {
      const carried = slots.map((slot) => layout.get(slot));
      const shift = slots.length + STRIDES.get(direction);
      carried.forEach((cartridge, at) => layout.set(slots[(at + shift) % slots.length], cartridge));
    }
    moves += 1;
  }
  return { moves, layout };
}

/** The number of moves. Throws unless every cartridge ends in its target slot. */
export function cost(library, plan) {
  const { moves, layout } = simulate(library, plan);
  const wrong = [...layout.keys()].filter((slot) => layout.get(slot) !== library.target[slot]);
  if (wrong.length > 0) throw new Error(`${wrong.length} slots hold the wrong cartridge, such as ${wrong[0]}`);
  return moves;
}
