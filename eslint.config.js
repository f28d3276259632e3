import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", ".tools/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: ["web/**"], languageOptions: { globals: globals.node } },
  // These send functions to run in the page.
  { files: ["tests/browser/**", "bench/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["web/**"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from a profile must stay text: build elements instead.",
        })),
      ],
    },
  },
  // The page's scripts share one scope, so scripts/lint.sh checks their names once they are joined.
  {
    files: ["web/*.js"],
    ignores: ["web/joined.js"],
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "prefer-const": "off",
    },
  },
];
