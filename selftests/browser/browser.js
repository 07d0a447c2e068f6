// SPDX-License-Identifier: GPL-2.0
// Helpers for the tests that run in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.env.NPM_DIR}/`);
export const PATIENCE_MS = 180000 * (process.env.KFTRACE_TIMEOUT_SCALE || 1);

export const browser = await require("playwright-core").chromium.launch({
	executablePath: process.env.CHROMIUM,
	args: ["--disable-quic"],
	timeout: PATIENCE_MS,
});

// Runs body(page) on a file, with no network.
export async function visit(file, body, { hash = "", ...options } = {}) {
	const page = await browser.newPage({ offline: true, viewport: { width: 1440, height: 900 }, ...options });
	const seen = { requests: [], errors: [] };

	page.setDefaultTimeout(PATIENCE_MS);
	page.on("request", request => seen.requests.push(request.url()));
	page.on("pageerror", error => seen.errors.push(error.message));
	page.on("console", message => message.type() === "error" && seen.errors.push(message.text()));
	await page.goto(pathToFileURL(file).href + hash);
	await body(page);
	await page.close();
	return seen;
}

// Runs one subtest on a page from "kftrace export". The page must log no error, and request nothing
// but itself.
export async function check(name, file, body, options) {
	console.log(`# ${name}`);
	assert.deepEqual(await visit(file, async page => {
		await settled(page);
		await body(page);
	}, options), { requests: [pathToFileURL(file).href], errors: [] });
	appendFileSync(process.env.SUBTESTS, `ok ${name}\n`);
}

// Waits for two frames, by which time the page has handled any scrolling and resizing.
export function settled(page) {
	return page.evaluate(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))));
}

// Returns the rows of a table that are in the document now, as [name, figure...], with times in
// nanoseconds.
export function rows(page, id) {
	return page.locator(`#${id} [role=rowgroup] [role=row]`).evaluateAll(all => all.map(row => [
		row.querySelector("span").textContent,
		...[...row.querySelectorAll("[role=gridcell]")].map(cell => parseInt(cell.title.replaceAll(",", ""))),
	]));
}

// Returns the output of kftrace.
export function kftrace(...args) {
	return execFileSync("kftrace", args, { encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

// Returns the output of a command that a page offers.
export function shell(command) {
	return execFileSync("sh", ["-c", command], { encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

export function jsonLines(text) {
	return text.split("\n").filter(Boolean).map(line => JSON.parse(line));
}

// Exports NAME.kft, and returns the page's file.
export function pageOf(name, ...options) {
	kftrace("export", "-o", `${name}.html`, `${name}.kft`, ...options);
	return `${name}.html`;
}

export async function press(page, ...keys) {
	for (const key of keys)
		await page.keyboard.press(key);
	await settled(page);
}

// Follows a link within the page.
export function follow(page, hash) {
	return page.evaluate(wanted => new Promise(done => {
		if (location.hash === wanted)
			done();
		addEventListener("hashchange", () => done(), { once: true });
		location.hash = wanted;
	}), hash);
}

export async function back(page) {
	await page.goBack();
	await settled(page);
}

// Scrolls through a table or a tree, and returns each row as the texts of its parts.
export function allRows(page, id) {
	return page.locator(`#${id}`).evaluate(view => {
		const found = new Map();

		for (let top = 0; top < view.scrollHeight; top += view.clientHeight) {
			view.scrollTop = top;
			view.dispatchEvent(new Event("scroll"));
			for (const row of view.querySelectorAll(".rows > .row")) {
				found.set(row.id, {
					name: row.querySelector("[role=rowheader] span, b")?.textContent,
					note: [...row.querySelectorAll("small:not(.aside, :empty)")]
						.map(part => part.textContent).join(" "),
					cells: [...row.querySelectorAll("[role=gridcell]")].map(cell => cell.textContent),
					text: [...row.querySelectorAll("b, bdi")].map(part => part.textContent).join(""),
					level: Number(row.getAttribute("aria-level")),
					failed: row.classList.contains("failed"),
				});
			}
		}
		return [...found.values()];
	});
}

// Reads the calls from the output of "kftrace report --json". Each of them must have returned.
export function readCalls(file) {
	const calls = [], stacks = new Map(), addresses = new Map();
	// Static functions can share a name. The later ones are NAME#2 and so on.
	const label = ({ func, addr }) => {
		const known = [...addresses.set(func, (addresses.get(func) ?? new Set()).add(addr)).get(func)];

		return known[0] === addr ? func : `${func}#${known.indexOf(addr) + 1}`;
	};

	for (const event of jsonLines(readFileSync(file, "utf8"))) {
		const open = stacks.get(event.tid) ?? [];

		stacks.set(event.tid, open);
		if (event.type === "entry") {
			open.push({ func: label(event), caller: open.at(-1)?.func ?? event.caller, self: 0 });
		} else if (event.type === "exit") {
			const call = open.pop(), ns = event.duration_ns;

			if (open.length)
				open.at(-1).self -= ns;
			calls.push({ ...call, ns, self: call.self + ns, above: open.map(outer => outer.func) });
		}
	}
	return calls;
}
