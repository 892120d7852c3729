// Takes the last class in the listing that defines the method.
let allClasses = [];

export function prepare(classes) {
  allClasses = classes;
}

export function resolve({ code }) {
  const [, method] = code.at(-1).match(/\.(\w+)\(/);
  return allClasses.findLast(({ methods }) => methods.includes(method)).name;
}
