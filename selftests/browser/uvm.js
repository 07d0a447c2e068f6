// SPDX-License-Identifier: GPL-2.0
// Works the page uvm.html as a user would, and compares its figures with report.json. counts.html
// is the same page without times.
import assert from "node:assert/strict";
import { browser, check, press, readCalls, rows, settled } from "./browser.js";

const ROOT = "uvm_vm_fault_wrapper_entry", INNER = "uvm_va_block_cpu_fault";
const CALLS = Number(process.env.UVM_CALLS).toLocaleString("en-US"), FUNCTIONS = process.env.UVM_FUNCTIONS;
const calls = readCalls("report.json");
const names = [...new Set(calls.map(call => call.func))].sort();
const sum = values => values.reduce((a, b) => a + b, 0);
const callsOf = name => calls.filter(call => call.func === name);
const totalOf = name => sum(callsOf(name).filter(call => !call.above.includes(name)).map(call => call.ns));
const frame = (page, name) => page.locator(".frame", { has: page.getByText(name, { exact: true }) }).first();
const width = async (page, name) => (await frame(page, name).boundingBox()).width;
const counts = table => Object.fromEntries(table.map(([name, count]) => [name, count]));
const chosen = page => page.textContent("#chosen");
// This window is tall enough for the page to put every row and frame into the document.
const tall = { viewport: { width: 1440, height: 3000 } };

function tally(some, key) {
	const found = {};

	for (const call of some)
		found[call[key]] = (found[call[key]] ?? 0) + 1;
	return found;
}

await check("the profile has the figures of report", "uvm.html", async page => {
	const table = await rows(page, "profile");

	assert.match(await page.textContent("#summary"), new RegExp(`^${CALLS} calls · ${FUNCTIONS} functions · `));
	assert.equal(new Set(table.map(([name]) => name.split("#")[0])).size, 92);
	assert.equal(await page.isVisible("#caveat"), false);
	assert.deepEqual(counts(table), tally(calls, "func"));
	assert.equal(counts(table)[ROOT], 24);
	for (const [name, count, total, self, mean, p50, p99, max] of table) {
		const times = callsOf(name).map(call => call.ns).sort((a, b) => a - b);

		assert.deepEqual([name, total, self, mean, max], [name, totalOf(name),
			sum(callsOf(name).map(call => call.self)), Math.floor(sum(times) / count), times.at(-1)]);
		for (const [found, percent] of [[p50, 50], [p99, 99]]) {
			const exact = times[Math.ceil(count * percent / 100) - 1];

			assert.ok(Math.abs(found - exact) <= (count > 256 ? exact * 0.008 : 0), `p${percent} of ${name}`);
		}
	}
}, tall);

await check("every column sorts both ways", "uvm.html", async page => {
	const headings = ["Function", "Calls", "Total", "Self", "Mean", "p50", "p99", "Max"];

	for (const [column, heading] of headings.entries()) {
		const sorted = async () => {
			await page.locator("#profile").getByRole("button", { name: heading }).click();
			return (await rows(page, "profile")).map(row => row[column]);
		};
		const first = await sorted();

		assert.deepEqual(first, column ? [...first].sort((a, b) => b - a) : names);
		assert.deepEqual(await sorted(), first.reverse());
	}
}, tall);

await check("search narrows the profile and marks frames", "uvm.html", async page => {
	const wanted = names.filter(name => name.includes("cpu_fault"));
	const outermost = calls.filter(call => wanted.includes(call.func) &&
		!call.above.some(name => wanted.includes(name)));
	const share = (100 * sum(outermost.map(call => call.ns)) / totalOf(ROOT)).toFixed(1);

	await page.fill("#search", "CPU_fault");
	assert.deepEqual((await rows(page, "profile")).map(row => row[0]).sort(), wanted);
	assert.match(await page.textContent("#matches"), RegExp(`^${wanted.length} functions?, ${share}% of the time$`));
	assert.match(await frame(page, INNER).getAttribute("class"), /match/);
	assert.doesNotMatch(await frame(page, ROOT).getAttribute("class"), /match/);
	await page.fill("#search", ".*(");
	assert.deepEqual(await rows(page, "profile"), []);
	await page.fill("#search", "");
	assert.equal((await rows(page, "profile")).length, names.length);
	assert.equal(await page.locator(".frame.match").count(), 0);
}, tall);

await check("a frame zooms, and reset goes back", "uvm.html", async page => {
	const whole = await width(page, "all"), before = await width(page, INNER);

	assert.ok(Math.abs(before - whole * totalOf(INNER) / totalOf(ROOT)) < 1 && before < whole - 1);
	await frame(page, INNER).click();
	assert.equal(await width(page, INNER), whole);
	assert.equal(await chosen(page), INNER);
	await page.click("#reset");
	assert.equal(await width(page, INNER), before);
	await page.click("#locate");
	assert.equal(await width(page, INNER), whole);
	await page.selectOption("#weight", "calls");
	assert.match(await page.textContent("#status"), new RegExp(`^all: ${CALLS} calls`));
}, tall);

await check("callers and callees are those of report", "uvm.html", async page => {
	for (const name of names) {
		await page.locator("#profile").getByText(name, { exact: true }).dispatchEvent("click");
		assert.equal(await chosen(page), name);
		assert.deepEqual(counts(await rows(page, "callers")), tally(callsOf(name), "caller"));
		assert.deepEqual(counts(await rows(page, "callees")),
			tally(calls.filter(call => call.caller === name), "func"));
	}
}, tall);

await check("clicks lead through the callers, and Back returns", "uvm.html", async page => {
	const { above } = callsOf(INNER)[0];

	assert.equal(await chosen(page), INNER);
	for (const name of [...above].reverse().concat("__do_fault")) {
		await page.locator("#callers").getByText(name, { exact: true }).click();
		assert.equal(await chosen(page), name);
	}
	assert.equal(await page.textContent("#facts"), "seen only as a caller");
	await page.goBack();
	await page.locator("#chosen").getByText(ROOT, { exact: true }).waitFor();
}, { hash: `#${INNER}` });

await check("the keyboard is enough", "uvm.html", async page => {
	await press(page, "/", ...INNER, "Enter");
	assert.equal(await chosen(page), INNER);
	await page.focus("#callers");
	await press(page, "Enter");
	assert.equal(await chosen(page), callsOf(INNER)[0].caller);
	await press(page, "/", "Backspace", "Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowUp", "Enter");
	assert.equal(await chosen(page), ROOT);
	assert.equal(await page.isEnabled("#reset"), true);
	await press(page, "Escape");
	assert.equal(await page.isEnabled("#reset"), false);
});

await check("the colours follow the system's", "uvm.html", async page => {
	const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));

	assert.ok(await red() > 200);
	await page.emulateMedia({ colorScheme: "dark" });
	await settled(page);
	assert.ok(await red() < 50);
});

await check("without times there are only counts", "counts.html", async page => {
	assert.deepEqual(await page.locator("#profile [role=columnheader]").allTextContents(), ["Function", "Calls"]);
	assert.deepEqual(counts(await rows(page, "profile")), tally(calls, "func"));
	assert.doesNotMatch(await page.innerText("body"), /\d [nµm]?s\b/);
}, tall);

await browser.close();
