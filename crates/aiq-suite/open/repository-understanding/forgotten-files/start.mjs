// Names the neighbours of the first changed file in the listing.
let allPaths = [];

export function prepare(files) {
  allPaths = files.map((file) => file.path);
}

export function remind({ paths }) {
  const at = allPaths.indexOf(paths[0]);
  return allPaths.slice(at + 1, at + 4);
}
