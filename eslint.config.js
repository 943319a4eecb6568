import { existsSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

const MARK = "// @ts-check";

// These modules are older than the checks. One joins them when it is rewritten, by starting with the mark.
const unchecked = [
  "chart", "composer/editor", "composer/inspector", "composer/keeping", "composer/page", "composer/shortcuts", "dom",
  "gallery/compare", "jobs", "library/piece", "once", "pianoroll", "practice/connection", "practice/drill",
  "practice/fretboard", "practice/heatmap", "practice/ideas", "practice/keeping", "practice/room", "practice/run",
  "practice/session", "score", "site", "symbols",
]
  .map((name) => `static/js/${name}.js`)
  .filter((path) => existsSync(path) && !readFileSync(path, "utf8").startsWith(MARK));

const marked = {
  create: (context) => ({
    Program(node) {
      if (!context.sourceCode.text.startsWith(MARK)) context.report({ node, message: `Start with "${MARK}".` });
    },
  }),
};

export default [
  { ignores: [".venv/", "build/", ...unchecked] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["static/js/**"],
    languageOptions: { globals: globals.browser },
    plugins: { types: { rules: { marked } } },
    rules: { "types/marked": "error" },
  },
  { files: ["tests/js/**", "*.js"], languageOptions: { globals: globals.node } },
];
