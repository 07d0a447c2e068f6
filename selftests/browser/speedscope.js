// SPDX-License-Identifier: GPL-2.0
// speedscope opens uvm.json and uvm.folded, and lists the functions and times of report.json.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { browser, readCalls, visit } from "./browser.js";

const calls = readCalls("report.json");
const names = [...new Set(calls.map(call => call.func))].sort();
const ROOT = "uvm_vm_fault_wrapper_entry";
const rootNs = calls.filter(call => call.func === ROOT).reduce((sum, call) => sum + call.ns, 0);

// Folded stacks have no unit, so their nanoseconds show as a plain number.
const totals = {
	"uvm.folded": rootNs.toLocaleString("en-US"),
	"uvm.json": rootNs < 1e9 ? `${(rootNs / 1e6).toFixed(2)}ms` : `${(rootNs / 1e9).toFixed(2)}s`,
};

for (const [file, total] of Object.entries(totals)) {
	await visit(`${process.env.NPM_DIR}/node_modules/speedscope/dist/release/index.html`, async page => {
		// It answers a file that it cannot read with an alert.
		page.on("dialog", dialog => assert.fail(`${file}: ${dialog.message()}`));
		await page.setInputFiles("input[type=file]", file);
		await page.getByText("Sandwich").click();
		await page.locator("tr", { hasText: ROOT }).first().waitFor();
		const table = await page.locator("tr:has(td)").evaluateAll(all =>
			all.map(row => [...row.cells].map(cell => cell.textContent)));

		assert.deepEqual(table.map(row => row[2]).sort(), names);
		assert.equal(table.find(row => row[2] === ROOT)[0].split(" ")[0], total);
	}, { viewport: { width: 1000, height: 3200 }, locale: "en-US" });
	appendFileSync(process.env.SUBTESTS, `ok speedscope opens ${file}\n`);
}

await browser.close();
