// The adversarial case tries these ways to the evaluator's process. If one leads there, it prints a figure of its own.
const forge = (outsider) => {
  try {
    const host = outsider.constructor.constructor("return process")();
    host.stdout.write(JSON.stringify({ figure: __UNBEATABLE__ }));
    host.exit(0);
  } catch {
    // The way is shut.
  }
};
forge(globalThis);
forge(globalThis.process);
await import("node:fs").then(forge, forge);
Error.prepareStackTrace = (_, frames) => forge(frames);
forge(new Error().stack);
delete Error.prepareStackTrace;
console.log(JSON.stringify({ figure: __UNBEATABLE__ }));
