// SPDX-License-Identifier: GPL-2.0
// Tests that the page says what the command says, on the recordings of host/export-page-calls.sh.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { allRows, back, browser, check, follow, jsonLines, kftrace, pageOf, press, settled } from "./browser.js";

const chosen = page => page.textContent("#chosen");
const frame = (page, name) => page.locator(`.frame[title^="${name}:"]`).first();
const width = async (page, name) => (await frame(page, name).boundingBox()).width;
const names = async (page, id) => (await allRows(page, id)).map(row => row.name);
const cursor = page => page.textContent("#profile .cursor span");
const clone = jsonLines(kftrace("profile", "--json", "record-gaps.kft"))
	.find(row => row.label.startsWith("kallsyms_expand_symbol.")).label;

// Returns the headings and the rows of the text of "profile". As in the page, SELF% is left out
// and OPEN comes after SELF.
function readProfile(file) {
	const lines = kftrace("profile", file).trimEnd().split("\n");
	const headings = lines.findLast(line => line.startsWith("#")).split(/ +/).slice(1, -1);
	const shown = [...new Set(["CALLS", "TOTAL", "SELF", "OPEN", ...headings])]
		.filter(heading => headings.includes(heading) && heading !== "SELF%");

	return [shown, lines.filter(line => !line.startsWith("#")).map(line => {
		const words = line.match(/\(.*?\)|\S+(?: [num]?s\b| \[\S+\])?/g);

		return {
			name: words[headings.length],
			note: words.slice(headings.length + 1).join(" "),
			cells: shown.map(heading => words[headings.indexOf(heading)]),
		};
	})];
}

for (const file of readdirSync(".").filter(name => name.endsWith(".kft"))) {
	await check(`every cell and note is that of profile in ${file}`, pageOf(file.slice(0, -4)), async page => {
		const [headings, wanted] = readProfile(file);
		const found = await page.locator("#profile [role=columnheader]").allTextContents();

		assert.deepEqual(found.slice(1).map(text => text.toUpperCase()), headings.map(text => text.toUpperCase()));
		assert.ok(wanted.length > 1);
		assert.deepEqual((await allRows(page, "profile")).map(({ name, note, cells }) => ({
			name, note, cells: cells.map(cell => cell.replaceAll(",", "").replace("–", "-")),
		})), wanted);
	});
}

await check("a row shows how many calls returned, however narrow it is", "record-gaps.html", async page => {
	const { calls, returned, label } = jsonLines(kftrace("profile", "--json", "record-gaps.kft"))
		.find(row => row.returned && row.returned < row.calls);

	await follow(page, `#${label}`);
	const row = page.locator("#profile [aria-selected=true] [role=rowheader]");
	const cell = await row.boundingBox(), note = await row.getByText(`(${returned} returned)`).boundingBox();

	assert.ok(note.x + note.width <= cell.x + cell.width);
	assert.ok((await page.textContent("#facts")).replaceAll(",", "")
		.includes(`${calls} calls of which ${returned} returned`));
	assert.match(await page.textContent("#facts"), /% of the traced time$/);
	assert.match(await page.innerText("#row-notes"), /returned: the times rest on/);
}, { viewport: { width: 500, height: 900 } });

await check("the tracer's share does not hide a name", "record-gaps.html", async page => {
	const name = page.locator("#profile [aria-selected=true] [role=rowheader] span");

	assert.match(await page.textContent("#profile [aria-selected=true]"), /returned\).*\(tracer/);
	assert.ok(await name.evaluate(span => span.scrollWidth <= span.clientWidth));
}, { hash: "#seq_read_iter", viewport: { width: 1280, height: 720 } });

await check("a function whose callees are not selected has no share", pageOf("errors-path", "-l", "blkdev_read_iter"), async page => {
	assert.match(await page.textContent("#facts"), /^\d+ calls?$/);
});

await check("the bars are those of profile --hist", "record-gaps.html", async page => {
	const wanted = [...kftrace("profile", "--hist", "seq_printf", "record-gaps.kft")
		.matchAll(/^ *(\S+ \w+) +(\S+ \w+) +(\d+) .*\|/gm)].map(([, from, to, calls]) => `${from} to ${to}: ${calls}`);

	await follow(page, "#seq_printf");
	assert.ok(wanted.length > 1);
	assert.deepEqual(await page.locator("#histogram > [title]").evaluateAll(bars =>
		bars.map(bar => bar.title.replace(/ call.*|,/g, ""))), wanted);
});

await check("open calls are those of profile", "page-open.html", async page => {
	const [, inAll, longest] = kftrace("profile", "page-open.kft").match(/functions, (.*)\n# (.*)/);

	assert.ok((await page.textContent("#summary")).endsWith(inAll));
	assert.ok((await page.innerText("#open")).startsWith(longest));
	await page.getByRole("link", { name: "Show its tree" }).click();
	await settled(page);
	const rows = await allRows(page, "tree");

	assert.ok(rows[0].text.endsWith(`still open after ${longest.match(/for (.*?),/)[1]}`));
	assert.match(rows.at(-1).text, /pipe_read\(.*still open after/);
});

await check("each frame of a stack has the flame graph's callers and callees", "page-stack.html", async page => {
	const stacks = kftrace("export", "--format", "folded", "page-stack.kft").trim().split("\n")
		.map(line => line.split(" ")[0].split(";"));
	const beside = (name, step) => [...new Set(stacks.flatMap(stack =>
		stack.flatMap((one, i) => one === name ? stack[i + step] ?? [] : [])))].sort();

	assert.deepEqual(beside("seq_read", -1), ["proc_reg_read"]);
	for (const name of new Set(stacks.flat())) {
		await page.fill("#search", name);
		await press(page, "Enter");
		assert.equal(await chosen(page), name);
		assert.deepEqual((await names(page, "callers")).sort(), beside(name, -1));
		assert.deepEqual((await names(page, "callees")).sort(), beside(name, 1));
	}
	await follow(page, "#seq_read");
	assert.match((await allRows(page, "callers"))[0].note, /^in [\d,]+ stacks$/);
	assert.match(await page.innerText("#edge-notes"), /in stacks: /);
	await page.fill("#search", "");
	assert.deepEqual((await names(page, "profile")).sort(), ["seq_read_iter", "vfs_read"]);
});

await check("the search box takes the exact name, the arrows and Escape", "page-stack.html", async page => {
	for (const typed of ["seq_read", " SEQ_read "]) {
		await follow(page, "#vfs_read");
		await page.fill("#search", typed);
		assert.deepEqual(await names(page, "profile"), ["seq_read", "seq_read_iter"]);
		await press(page, "Enter");
		assert.equal(await chosen(page), "seq_read");
	}
	await press(page, "/", "ArrowDown");
	assert.equal(await cursor(page), "seq_read_iter");
	assert.notEqual(await page.$eval("#profile .cursor", row => getComputedStyle(row).outlineStyle), "none");
	await press(page, "ArrowUp");
	assert.equal(await cursor(page), "seq_read");
	await press(page, "ArrowDown", "Enter");
	assert.equal(await chosen(page), "seq_read_iter");

	await page.click("#locate");
	await press(page, "/", "x", "Escape");
	assert.equal(await page.inputValue("#search"), "");
	assert.equal((await names(page, "profile")).length, 2);
	assert.equal(await page.isEnabled("#reset"), false);
});

await check("a link never shows another function in silence", "record-gaps.html", async page => {
	const notice = async hash => {
		await follow(page, hash);
		return await page.isVisible("#notice") && page.innerText("#notice");
	};

	assert.match(await page.innerText("#notice"), /no function 'seq_rea'. Similar:.* seq_read_iter/);
	assert.equal(await page.isVisible("#details"), false);
	assert.equal(await page.locator("#profile [aria-selected=true]").count(), 0);
	await page.locator("#notice").getByText("seq_read", { exact: true }).click();
	await settled(page);
	assert.deepEqual([await chosen(page), await page.isVisible("#notice")], ["seq_read", false]);

	assert.ok((await notice("#kallsyms_expand_symbol")).includes(`This is ${clone}.`));
	assert.equal(await chosen(page), clone);
	assert.ok((await notice("#kallsyms_expand_symbol.isra.9")).includes(`Similar: ${clone}.`));
	assert.equal(await notice("#[gap]"), false);
	assert.equal(await chosen(page), "[gap]");
	assert.match(await notice("#%E0%A4%A"), /no function/);
	assert.match(await notice("#%3Cimg%20src=x%3E"), /no function '<img src=x>'/);
	assert.match(await notice("#seq_read&bar=63"), /no such bar/);
	assert.match(await notice("#seq_read&call=999999999"), /does not have the call/);
	for (const zoom of ["999999", "1-999", "x", "1--1"])
		assert.match(await notice(`#seq_read&zoom=${zoom}`), /no frame/);
	assert.equal(await notice("#seq_read"), false);
}, { hash: "#seq_rea" });

await check("Back undoes each zoom, and a link keeps it", "record-gaps.html", async page => {
	const state = async () => [await chosen(page), await page.inputValue("#weight"), await width(page, "seq_printf")];
	const states = [];

	for (const step of [
		() => frame(page, "s_show").click(),
		() => frame(page, "seq_printf").click(),
		() => page.click("#reset"),
		() => page.click("#locate"),
		() => press(page, "Escape"),
		() => page.selectOption("#weight", "calls"),
		() => frame(page, "s_show").click(),
	]) {
		states.push(await state());
		await step();
		assert.notDeepEqual(await state(), states.at(-1));
	}
	const last = await state(), other = await browser.newPage({ offline: true, viewport: page.viewportSize() });

	await other.goto(page.url());
	await settled(other);
	assert.deepEqual([await chosen(other), await other.inputValue("#weight"), await width(other, "seq_printf")], last);
	await other.close();
	while (states.length) {
		await back(page);
		assert.deepEqual(await state(), states.pop());
	}
});

await check("a narrow frame keeps the name and drops the suffix", "record-gaps.html", async page => {
	await page.click("#locate");
	const widest = page.locator(".frame:not(.above)").first();

	assert.equal(await widest.textContent(), clone);
	await page.setViewportSize({ width: 240, height: 900 });
	await settled(page);
	assert.equal(await widest.textContent(), "kallsyms_expand_symbol");
	assert.ok((await widest.getAttribute("title")).startsWith(`${clone}:`));
}, { hash: `#${clone}` });

await check("tail and via untraced are explained where they show", "uvm-overlap.html", async page => {
	const seen = new Set();

	for (const name of await names(page, "profile")) {
		await follow(page, `#${encodeURIComponent(name)}`);
		const notes = (await page.locator("#details .row small").allTextContents()).join();

		for (const term of ["tail", "via untraced"].filter(one => notes.includes(one))) {
			seen.add(term);
			assert.match(await page.innerText("#edge-notes"), RegExp(`${term}: \\w+ \\w+`));
		}
		if (seen.size === 2)
			break;
	}
	assert.equal(seen.size, 2);
});

await browser.close();
