// Run from the repository's root, so that it covers src/matrix/page too.

import { createRequire } from "node:module";

const js = createRequire(import.meta.url)("@eslint/js");
const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "write"];

export default [
  js.configs.recommended,
  {
    rules: {
      // tsc checks names.
      "no-undef": "off",
      eqeqeq: "error",
      "prefer-const": "error",
      "max-lines": ["error", 450],
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property, message: "Data must stay text." }))],
    },
  },
];
