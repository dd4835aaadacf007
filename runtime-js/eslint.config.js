import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      // Unicode's own rules are written over control characters and combining marks.
      "no-control-regex": "off",
      "no-misleading-character-class": "off",
    },
  },
  // The runtime may use only what Node and browsers both have.
  { files: ["runtime/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  { files: ["runtime/launch/page.js"], languageOptions: { globals: globals.browser } },
  { files: ["test/**", "browser/**", "src/**"], languageOptions: { globals: globals.node } },
];
