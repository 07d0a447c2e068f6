// SPDX-License-Identifier: GPL-2.0
// Tests the pages that host/export-page-extremes.sh makes. $MARKUP is a piece of HTML, which those
// pages have as a title and as the name of a function and of a module.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { allRows, browser, check, follow, jsonLines, kftrace, pageOf, press, rows, settled, shell } from "./browser.js";

const { MARKUP } = process.env;

for (const file of ["large.html", "titled.html"]) {
	await check(`markup stays text in ${file}`, file, async page => {
		assert.equal(await page.textContent("#title"), MARKUP);
		assert.equal(await page.title(), `${MARKUP} – kftrace`);
		assert.equal(await page.locator("img").count(), 0);
		assert.equal(await page.locator("script").count(), 2);
	});
}

await check("40,000 functions are in reach, but not in the document", "large.html", async page => {
	const isSmall = async () => assert.ok(await page.locator("*").count() < 3000);

	assert.match(await page.textContent("#summary"), /^200,000 calls · 40,000 functions/);
	assert.match(await page.innerText("#caveat"), /lost 7 events/);
	await isSmall();
	await page.locator("#profile").getByRole("button", { name: "Function" }).click();
	await page.locator("#profile").press("End");
	await page.keyboard.press("Enter");
	await settled(page);
	assert.equal(await page.textContent("#chosen"), "func_39999");
	assert.equal((await rows(page, "profile")).at(-1)[0], "func_39999");

	await page.locator("#callers").getByText(MARKUP, { exact: true }).click();
	assert.equal(await page.textContent("#chosen"), MARKUP);
	assert.ok((await page.textContent("#facts")).startsWith(MARKUP));
	assert.equal(await page.getAttribute("#callees", "aria-rowcount"), "40000");
	await isSmall();

	// Frames that are too narrow to draw are merged into one. A match among them marks that
	// frame, and a click zooms into it.
	await page.fill("#search", "func_12345");
	await page.locator(".frame.match").first().click();
	while (!await page.locator(".frame.match", { hasText: "func_12345" }).count())
		await page.locator(".frame.match").first().click();
	await isSmall();
	assert.equal(await page.locator("img").count(), 0);
});

await check("a call that never returned has no time", "titled.html", async page => {
	assert.match(await page.innerText("#caveat"), /no recorded return/);
	const [open] = kftrace("profile").match(/(?<= )[\d.]+ ms(?= +fx_doomed$)/m);

	await page.fill("#search", "fx_doomed");
	assert.deepEqual(await page.locator("#profile [role=gridcell]").allTextContents(),
		["1", "–", "–", open, "–", "–", "–", "–"]);
});

await check("a page of bounded size says what it lacks, and how to get it", pageOf("paths"), async page => {
	const [root] = jsonLines(kftrace("profile", "--json", "paths.kft"));
	const paths = kftrace("export", "--format", "folded", "--weight", "calls", "paths.kft").split("\n").length - 1;
	const number = (text, pattern) => Number(text.replaceAll(",", "").match(pattern)[1]);

	assert.ok(statSync("paths.html").size < 12e6);
	assert.ok(JSON.parse(await page.textContent("#data")).lines.length > 15000, "the room is used");
	assert.match(await page.textContent("#summary"), /^500,000 calls · 1,025 functions/);
	assert.equal(number(await page.innerText("#left-out"), /(\d+) narrowest paths/), paths - 200000);
	assert.match(await page.innerText("#left-out"), /lightest pairs\. For all: kftrace graph -i paths\.kft/);
	for (const name of ["root", "some_function_1", "some_function_1000"]) {
		await follow(page, `#${name}`);
		assert.ok(await page.locator("#examples .returned a").count(), name);
	}

	await follow(page, "#root");
	await page.locator("#examples .returned a").first().click();
	await settled(page);
	assert.equal(number(await page.textContent("#line small"), /^(\d+) ns/), root.max_ns);
	assert.match(await page.innerText("#call-rest"), /no room for all of this tree/);
	const whole = shell(`${await page.textContent("#call-rest code")} --json`).match(/"type":"entry".*"depth":1\b/g);
	const children = (await allRows(page, "tree")).filter(row => row.level === 2), rest = children.shift().text;

	assert.equal(number(rest, /of (\d+) lines/), whole.length);
	assert.equal(number(rest, /left out: (\d+)/), whole.length - children.length);
	await press(page, "*", "End");
	assert.ok(await page.locator("*").count() < 3000);
});

await check("no calls make an empty page", "empty.html", async page => {
	assert.match(await page.textContent("#summary"), /^0 calls · 0 functions/);
	assert.deepEqual(await rows(page, "profile"), []);
});

await browser.close();
