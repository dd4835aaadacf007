// The JavaScript twins follow the runtime's rules, and run on Node.

import { createRequire } from "node:module";
import runtimeRules from "../runtime-js/eslint.config.js";

const globals = createRequire(new URL("../runtime-js/", import.meta.url))("globals");

export default [...runtimeRules, { languageOptions: { globals: globals.node } }];
