// A table is a file with one JSON value on each line.

/** @param {string} text */
export const parseTable = (text) => text.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));

/** @param {unknown[]} rows */
export const formatTable = (rows) => rows.map((row) => JSON.stringify(row) + "\n").join("");
