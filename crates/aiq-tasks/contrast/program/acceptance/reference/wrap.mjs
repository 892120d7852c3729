export const wrap = (index, size) => ((index % size) + size) % size;
