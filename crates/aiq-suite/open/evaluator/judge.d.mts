// Each task brings its own judge.mjs.
export const entry: Judge["entry"];
export const judge: Judge["judge"];
