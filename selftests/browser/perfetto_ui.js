// SPDX-License-Identifier: GPL-2.0
// Opens traces in the Perfetto UI, which is served from PERFETTO_DIR on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { browser, PATIENCE_MS } from "./browser.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

// The UI would ask Google for a script, and a local port for a native trace processor. The policy
// stops both before they leave the page.
const POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:";

const server = createServer((request, response) => {
	const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
	const headers = { "Content-Type": TYPES[extname(path)] ?? "font/woff2", "Content-Security-Policy": POLICY };

	readFile(join(process.env.PERFETTO_DIR, path)).then(
		body => response.writeHead(200, headers).end(body), () => response.writeHead(404).end());
}).listen(0, "127.0.0.1");

await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
const errors = [];

export const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });

page.setDefaultTimeout(PATIENCE_MS);
page.on("pageerror", error => errors.push(error.message));
await page.context().route(url => url.origin !== origin, route => route.abort());
await page.goto(origin);

// Opens a file as a user does, and waits until its tracks are shown.
export async function open(file) {
	await page.setInputFiles("input.trace_file", file);
	await page.waitForFunction(name => {
		const { engine } = window.globals.state;

		return engine?.source.file?.name === name && (engine.ready || engine.failed);
	}, file.split("/").at(-1));
	assert.equal(await page.evaluate(() => window.globals.state.engine.failed), undefined, file);
	await page.locator(".track-group-panel").first().waitFor();
	assert.deepEqual(errors, [], file);
}

// Runs a query on the open trace, and returns each row as an array.
export function sql(query) {
	return page.evaluate(async text => {
		const { engines, state } = window.globals;
		const result = await engines.get(state.engine.id).query(text), rows = [];

		for (const row = result.iter({}); row.valid(); row.next())
			rows.push(result.columns().map(column => row.get(column)));
		return rows.map(row => row.map(cell => typeof cell === "bigint" ? Number(cell) : cell));
	}, query);
}

export async function close() {
	await browser.close();
	server.close();
}
