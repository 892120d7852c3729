import { answer, input, report } from "./harness.mjs";

const { path, aspects } = input("quiz.json");

/** Lists are sets. */
const sorted = (value) => (Array.isArray(value) ? [...new Set(value)].sort() : (value ?? null));

const answersTo = (questions) => () => {
  const answers = answer(path);
  const fieldsOf = (id, fields) => Object.fromEntries(fields.map((field) => [field, sorted(answers[id]?.[field])]));
  return Object.fromEntries(Object.entries(questions).map(([id, fields]) => [id, fieldsOf(id, fields)]));
};

await report(Object.fromEntries(Object.entries(aspects).map(([name, questions]) => [name, answersTo(questions)])));
