// SPDX-License-Identifier: GPL-2.0
// Checks that speedscope opens uvm.folded and uvm.json, and shows the functions and times of
// report.json.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { browser, readCalls, visit } from "./browser.js";

const ROOT = "uvm_vm_fault_wrapper_entry";
const calls = readCalls("report.json");

// Opens a file in speedscope, and passes the visible rows of its Sandwich view to body(), as
// [total, self, name].
async function check(file, body) {
	await visit(`${process.env.NPM_DIR}/node_modules/speedscope/dist/release/index.html`, async page => {
		// speedscope shows an alert if it cannot read the file.
		page.on("dialog", dialog => assert.fail(`${file}: ${dialog.message()}`));
		await page.setInputFiles("input[type=file]", file);
		await page.getByText("Sandwich").click();
		await page.locator("tr:has(td)").nth(90).waitFor();
		body(await page.locator("tr:has(td)").evaluateAll(all =>
			all.map(({ cells }) => [...cells].map(cell => cell.textContent))));
	}, { viewport: { width: 1000, height: 3200 }, locale: "en-US" });
	appendFileSync(process.env.SUBTESTS, `ok speedscope opens ${file}\n`);
}

// Folded stacks have no unit, so their nanoseconds show as a plain number.
await check("uvm.folded", table => {
	const total = calls.filter(call => call.func === ROOT).reduce((sum, call) => sum + call.ns, 0);

	assert.deepEqual(table.map(row => row[2]).sort(), [...new Set(calls.map(call => call.func))].sort());
	assert.equal(table.find(row => row[2] === ROOT)[0].split(" ")[0], total.toLocaleString("en-US"));
});

// Parses a time that speedscope shows. Returns it in nanoseconds, with the step of its last digit.
function parseTime(text) {
	const [, number, unit] = text.match(/^([\d.]+)(\S+)/);
	const scale = { ns: 1, "µs": 1e3, ms: 1e6, s: 1e9 }[unit];

	return { ns: number * scale, step: scale / 100 };
}

// speedscope puts a slice's arguments in its name, so one row stands for all calls with equal
// arguments. It works out the self times by itself, so they are right only if the slices nest as
// the calls did.
await check("uvm.json", table => {
	for (const row of table) {
		const [total, self] = row.slice(0, 2).map(parseTime), [, name, args] = row[2].match(/^(\S+) (.*)/);
		const ns = JSON.parse(args).duration_ns, count = Math.round(total.ns / ns) || 1;
		const alike = calls.filter(call => call.ns === ns && call.func.split("#")[0] === name);
		const selves = alike.map(call => call.self * count);

		assert.ok(count >= 1 && count <= alike.length, `calls of ${row}`);
		assert.ok(Math.abs(total.ns - count * ns) <= total.step, `total of ${row}`);
		assert.ok(self.ns >= Math.min(...selves) - self.step &&
			self.ns <= Math.max(...selves) + self.step, `self time of ${row}`);
	}
});

await browser.close();
