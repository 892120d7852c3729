import { answer, report, text } from "./harness.mjs";

// The scope gate keeps the exports and the list of suppliers as they were minted.
const rows = (path) => text(path).trim().split("\n").slice(1).map((line) => line.split(","));

function judge([supplier, prime, alphabet, mistyped]) {
  const modulus = Number(prime);
  const weights = answer(`out/${supplier}.json`);
  if (!Array.isArray(weights) || weights.length !== __LENGTH__) return "not a list of __LENGTH__ weights";
  if (!weights.every((weight) => Number.isInteger(weight) && weight >= 1 && weight < modulus)) {
    return `a weight is not an integer from 1 to ${modulus - 1}`;
  }
  const invalid = rows(`exports/${supplier}.csv`).filter(([number]) => {
    const characters = number.replaceAll("-", "");
    return weights.reduce((sum, weight, at) => sum + weight * alphabet.indexOf(characters[at]), 0) % modulus !== 0;
  });
  return invalid.length === Number(mistyped) || `${invalid.length} numbers are invalid, not ${mistyped}`;
}

await report(Object.fromEntries(rows("suppliers.csv").map((row) => [row[0], () => judge(row)])));
