// SPDX-License-Identifier: GPL-2.0
// Tests the single calls of the page against "report" and "errors", on the recordings of
// host/export-page-calls.sh.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { allRows, back, browser, check, follow, jsonLines, kftrace, pageOf, press, settled, shell } from "./browser.js";

const octaveOf = ns => Math.max(ns, 1).toString(2).length - 1;
const focused = page => page.evaluate(() => document.activeElement.id);
const cursor = page => page.textContent("#line div");

// Returns the lists of calls that the page shows now, each as its heading and the numbers of its calls.
function lists(page, kind) {
	return page.locator(`#examples p.${kind}`).evaluateAll(all => all.map(list => [
		list.querySelector("span").textContent,
		[...list.querySelectorAll("a")].map(link => Number(link.hash.match(/call=(\d+)/)[1])),
	]));
}

async function openWhole(page, selector) {
	await page.locator(selector).first().click();
	await settled(page);
	await press(page, "*");
	return allRows(page, "tree");
}

// Returns the calls and hand-offs in the text of "report", spelt as in the page.
function readTree(text) {
	const rows = [], open = [];

	for (const line of text.split("\n").map(one => one.match(/^ *\d+\) .*?\|.*?\| +(.*)/)?.[1] ?? "")) {
		const [, call, result] = line.match(/^(\w.*\))(?: \{|;)(?: \/\* (= .*?) \*\/)?/) ?? [];

		if (call || line.startsWith("-->")) {
			rows.push({ level: open.length + 1, text: call ? call + (result ? ` ${result}` : "") : line.replace(/ \{$/, "") });
			if (/ \{( \/\*.*\*\/)?$/.test(line))
				open.push(rows.at(-1));
		} else if (line.startsWith("}")) {
			open.pop().text += line.match(/^\} \/\* \S+( = .*) \*\//)?.[1] ?? "";
		}
	}
	return rows;
}

for (const [name, ...options] of [["uvm-overlap"], ["record-gaps"], ["errors-async"], ["errors-async", "--weight", "running"],
	["page-markup", "--comm", "*script*"]]) {
	await check(`each function and bar lists its slowest calls in ${[name, ...options].join(" ")}`, pageOf(name, ...options), async page => {
		const events = jsonLines(kftrace("report", "--json", `${name}.kft`, ...options[0] === "--comm" ? options : []));
		const timeOf = exit => options[0] === "--weight" ? exit.time?.running_ns : exit.duration_ns;
		const entered = new Set(events.filter(event => event.type === "entry").map(entry => entry.call));
		const exits = events.filter(event => event.type === "exit" && entered.has(event.call))
			.filter(exit => timeOf(exit) !== undefined)
			.sort((a, b) => timeOf(b) - timeOf(a));
		const slowest = async (hash, some) => {
			await follow(page, hash);
			const [[heading, calls]] = await lists(page, "returned");

			assert.equal(Number(heading.replaceAll(",", "").match(/\d+/)), some.length, hash);
			assert.deepEqual(calls, some.slice(0, 5).map(exit => exit.call), hash);
		};
		const funcs = [...new Set(exits.map(exit => exit.func))];

		assert.ok(funcs.length > 1);
		for (const func of funcs.slice(0, 12)) {
			const own = exits.filter(exit => exit.func === func);

			await slowest(`#${func}`, own);
			for (const bar of new Set(own.map(exit => octaveOf(timeOf(exit)))))
				await slowest(`#${func}&bar=${bar}`, own.filter(exit => octaveOf(timeOf(exit)) === bar));
		}
	});
}

writeFileSync("conventions", "function uvm_range_tree_iter_first zero MY_*\n");
writeFileSync("codes.h", "#define MY_NO_RANGE 0\n");
for (const [name, ...options] of [["page-markup"],
	["uvm-overlap", "--conventions", "conventions", "--codes", "codes.h"], ["uvm-overlap"]]) {
	await check(`the failed calls are those of errors in ${[name, ...options].join(" ")}`, pageOf(name, ...options), async page => {
		const errors = jsonLines(kftrace("errors", "--all", "--json", `${name}.kft`, ...options));
		const wanted = {}, found = {};

		for (const { chain, count } of errors) {
			for (const { func, error, guessed } of chain.filter(step => step.error)) {
				const key = `${func} ${error}${guessed ? " (guessed)" : ""}`;

				wanted[key] = (wanted[key] ?? 0) + count;
			}
		}
		for (const { name: func } of await allRows(page, "profile")) {
			await follow(page, `#${encodeURIComponent(func)}`);
			for (const [heading, calls] of await lists(page, "failed")) {
				const [, count, error] = heading.match(/^(\d+) failed with (.*):$/);

				found[`${func} ${error}`] = Number(count);
				assert.equal(calls.length, Math.min(count, 5));
			}
		}
		assert.ok(Object.keys(wanted).length > 1);
		assert.equal("uvm_range_tree_iter_first MY_NO_RANGE" in found, options.length > 0);
		assert.deepEqual(found, wanted);
	});
}

await check("a tree is that of the command beneath it", "uvm-overlap.html", async page => {
	const rows = await openWhole(page, "#examples .returned a");
	const callers = await page.locator("#call-path a").count();
	const wanted = readTree(shell(await page.textContent("#call-rest code"))).slice(callers)
		.map(({ level, text }) => ({ level: level - callers, text }));

	assert.ok(rows.length > 20);
	// The page adds the name of an error that "report" prints as a number.
	assert.deepEqual(rows.map(({ level, text, failed }) =>
		({ level, text: failed ? text.replace(/(?<= = \d+) \(NV_.*\)$/, "") : text })), wanted);
}, { hash: "#uvm_api_create_external_range" });

await check("a failed call opens down to the origin of its error", "uvm-overlap.html", async page => {
	const [{ chain }] = jsonLines(kftrace("errors", "--json", "uvm-overlap.kft"));
	const failed = chain.filter(step => step.error).map(step => step.func);

	await follow(page, `#${failed[0]}`);
	await page.locator("#examples p.failed a").click();
	await settled(page);
	assert.deepEqual((await allRows(page, "tree")).filter(row => row.failed).map(row => row.name), failed);
	assert.deepEqual(await page.locator("#call-path a").allTextContents(),
		chain.slice(0, chain.findIndex(step => step.error)).map(step => step.func));
	await page.click("#failure");
	assert.ok((await cursor(page)).startsWith(failed[1]));
	await page.locator("#call-path a").first().click();
	await settled(page);
	assert.equal(await page.textContent("#call-title"), chain[0].func);
});

await check("a failed read has each of its hand-offs, with its run inside", pageOf("errors-path"), async page => {
	const rows = await openWhole(page, "#examples p.failed a");
	const text = shell(await page.textContent("#call-rest code"));
	const handoffs = rows.filter(row => row.text.startsWith("-->")).map(row => row.text);
	const callsOf = some => some.filter(row => /^[\w.]+\(/.test(row.text)).map(row => row.text).sort();
	const completion = rows.findIndex(row => row.name === "nvme_complete_rq");

	assert.deepEqual(handoffs.sort(), text.replace(/round \d+, /g, "").match(/--> .*?(?= \{$|$)/gm).sort());
	assert.deepEqual(callsOf(rows), callsOf(readTree(text)));
	assert.match(rows.findLast((row, i) => i < completion && row.level < rows[completion].level).text,
		/^--> link block: in the device for .*, run by /);
	assert.deepEqual(rows.filter(row => row.text.startsWith("asleep")).map(row => row.text).sort(),
		(text.match(/asleep for .*(?= \*\/)/g) ?? []).sort());
}, { hash: "#blkdev_read_iter" });

await check("the keyboard opens a bar's call and walks its tree, and Back returns", "uvm-overlap.html", async page => {
	const first = page.url(), size = async () => (await allRows(page, "tree")).length;

	await page.focus("#locate");
	await press(page, "Tab", "Enter");
	const bar = await focused(page), onBar = page.url();

	assert.equal(await page.getAttribute(`#${bar}`, "aria-current"), "true");
	assert.match((await lists(page, "returned"))[0][0], / from .* to /);
	await page.locator("#histogram a").last().press("Enter");
	await settled(page);
	await press(page, "Tab");
	const link = await focused(page), onLastBar = page.url();

	await press(page, "Enter");
	assert.equal(await focused(page), "tree");
	const root = await cursor(page), onCall = page.url();

	await press(page, "ArrowLeft");
	assert.equal(await size(), 1);
	await press(page, "ArrowRight", "ArrowRight");
	assert.equal(await cursor(page), (await allRows(page, "tree"))[1].text);
	await press(page, "*", "End");
	assert.equal(await cursor(page), (await allRows(page, "tree")).at(-1).text);
	await press(page, "Home");
	assert.equal(await cursor(page), root);

	await press(page, "Escape");
	assert.deepEqual([await page.isVisible("#tree"), await page.isVisible("#flame"), await focused(page)],
		[false, true, link]);
	for (const url of [onCall, onLastBar, onBar, first]) {
		await back(page);
		assert.deepEqual([page.url(), await page.isVisible("#tree")], [url, url === onCall]);
	}
});

await check("arguments, task names and markers stay text", pageOf("page-markup", "--comm", "*script*"), async page => {
	const text = kftrace("report", "page-markup.kft"), task = text.match(/<\/script>\S*-\d+/)[0];
	const rows = await openWhole(page, "#examples p.failed:has-text('ENOENT') a");

	assert.equal(task.replace(/\d+$/, ""), String.raw`</script>\xe2\x80\xae\xff-`);
	assert.ok((await page.textContent("#call-facts")).includes(`by ${task} `));
	assert.match(rows[0].text, /name="\/<\/script><!--<img src=x>.*&amp;\\xe2\\x80\\xae\\xffé"/);
	assert.ok(text.includes(rows[0].text.split(" = ")[0]));
	await follow(page, "#ksys_write");
	for (const call of (await lists(page, "returned"))[0][1]) {
		await follow(page, `#ksys_write&call=${call}`);
		rows.push(...await allRows(page, "tree"));
	}
	assert.ok(rows.some(row => row.text === text.match(/tracing_mark_write: .*/)[0]));
	assert.equal(await page.locator("img").count(), 0);
	assert.equal(await page.locator("script").count(), 2);
	assert.doesNotMatch(await page.content(), /[\u202e\ufffd]/);
}, { hash: "#do_filp_open" });

await check("a call of a second recording has its file in its command", pageOf("errors-path", "uvm-overlap.kft"), async page => {
	await page.locator("#examples p.failed a").click();
	await settled(page);
	assert.match(page.url(), /call=\d+\.1$/);
	assert.match(shell(await page.textContent("#call-rest code")), /uvm_range_tree_add\(/);
}, { hash: "#uvm_range_tree_add" });

await browser.close();
