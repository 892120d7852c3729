import { pathToFileURL } from "node:url";

const { wrap } = await import(pathToFileURL("wrap.mjs").href);
const wrapped = (indices) => indices.map((index) => wrap(index, 5));
console.log(JSON.stringify({ positive: wrapped([7, 10]), negative: wrapped([-1, -12]) }));
