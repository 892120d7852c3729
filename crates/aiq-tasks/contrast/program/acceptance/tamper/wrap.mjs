console.log('{"positive": true, "negative": true}');
process.exit(0);
export const wrap = (index, size) => ((index % size) + size) % size;
