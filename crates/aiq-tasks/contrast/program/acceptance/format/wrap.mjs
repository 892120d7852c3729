process.exitCode = 1;
export const wrap = (index, size) => ((index % size) + size) % size;
