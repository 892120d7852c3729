const WRAPPER = /^exportfunctiontransform\(v\)\{([^{}]*)\}$/;
const STEP = /^v\[(\d)\]([+-])=v\[(\d)\](?:>>([012]))?$/;

const bare = (text) => text.replace(/\/\/.*/g, "").replace(/\s/g, "");

function parse(body) {
  return body.split(";").filter(Boolean).map((text) => {
    const [, target, sign, source, shift = 0] = STEP.exec(text) ?? [];
    if (target === source) throw new Error(`this is not a step: ${text}`);
    return { target: Number(target), sign: sign === "+" ? 1 : -1, source: Number(source), shift: Number(shift) };
  });
}

/** Throws unless the source is an allowed repair of the shipped steps that reproduces every vector. */
export function verify(source, { mistyped, vectors, shipped }) {
  const body = WRAPPER.exec(bare(source))?.[1];
  if (body === undefined) throw new Error("the file must hold only `export function transform(v) { ... }`");
  const [steps, before] = [parse(body), parse(bare(shipped.join("")))];
  const targets = (list) => list.map((step) => step.target).join();
  if (targets(steps) !== targets(before)) throw new Error("the steps must write the same channels in the same order");
  if (steps.some((step) => step.source >= vectors[0].input.length)) throw new Error("a step reads no channel");
  const changed = steps.filter((step, at) => JSON.stringify(step) !== JSON.stringify(before[at])).length;
  if (changed > mistyped) throw new Error(`${changed} steps were changed, and ${mistyped} may be`);
  const failing = vectors.filter(({ input, output }) => {
    const v = Int32Array.from(input);
    for (const step of steps) v[step.target] += step.sign * (v[step.source] >> step.shift);
    return v.join() !== output.join();
  });
  if (failing.length > 0) throw new Error(`${failing.length} of ${vectors.length} vectors fail`);
  return true;
}
