export const wrap = (index, size) => index - size * Math.floor(index / size);
