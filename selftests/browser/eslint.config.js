// SPDX-License-Identifier: GPL-2.0
import { createRequire } from "node:module";

const require = createRequire(`${process.env.NPM_DIR}/`);
const globals = require("globals");

export default [
	require("@eslint/js").configs.recommended,
	{ rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
	{
		files: ["selftests/**"],
		languageOptions: { globals: { ...globals.node, ...globals.browser } },
	},
	{
		// These files are joined into one script, so each uses names from the others. tsc
		// reads them together, and it finds the names that are really undefined.
		files: ["userspace/views/page/*.js"],
		languageOptions: { sourceType: "script" },
		rules: { "no-undef": "off" },
	},
];
