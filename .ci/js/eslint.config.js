// Paths are relative to the top of the repository, where .ci/javascript runs ESLint.
import { readFileSync } from "node:fs";

import js from "@eslint/js";
import globals from "globals";

const released = readFileSync(new URL("released.txt", import.meta.url), "utf8").trim().split("\n");
const forNode = ["**/*.mjs", ".ci/**/*.js"];

export default [
  { ignores: [...released, "build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: forNode, languageOptions: { globals: globals.browser } },
  { files: forNode, languageOptions: { globals: globals.node } },
];
