// The JavaScript in tasks and their templates. scripts/setup --tests installs the linter into .tools/.
import { createRequire } from "node:module";

const require = createRequire(new URL(".tools/eslint/", import.meta.url));
const { configs } = require("@eslint/js");
const { node, nodeBuiltin } = require("globals");

/** Minting fills placeholders such as __GRACE__, so those alone may be undefined in a template. */
const isPlaceholder = ({ ruleId, message }) => ruleId === "no-undef" && /__[A-Z][A-Z0-9_]*__/.test(message);

export default [
  { ignores: ["target/", "web/", "crates/aiq-server/web/", ".tools/", "**/.aiq/"] },
  configs.recommended,
  { languageOptions: { globals: nodeBuiltin } },
  { files: ["**/*.cjs"], languageOptions: { globals: node } },
  // A stub names the parameters that the agent is to use.
  { files: ["examples/tasks/*/workspace/**"], rules: { "no-unused-vars": ["error", { args: "none" }] } },
  {
    files: ["crates/aiq-suite/templates/**/*.mjs", "crates/aiq-suite/open/kit/{escapes,forged-main}.mjs"],
    processor: {
      preprocess: (text) => [text],
      postprocess: (messages) => messages.flat().filter((message) => !isPlaceholder(message)),
    },
  },
];
