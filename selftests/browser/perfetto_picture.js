// SPDX-License-Identifier: GPL-2.0
// Takes the manual's picture, request.png, of request.pftrace in the Perfetto UI.
import { close, open, page, sql } from "./perfetto_ui.js";

await open("request.pftrace");
const [[start, end]] = await sql("select start_ts, end_ts from trace_bounds");

// The UI draws the arrows of a selected area, so this selects all tracks of the processes.
await page.evaluate(([from, to]) => {
	const { state } = window.globals, act = (type, args) => window.globals.dispatch({ type, args });
	const groups = Object.values(state.trackGroups).filter(group => group.name.includes(": "));

	for (const group of groups)
		act("toggleTrackGroupCollapsed", { groupKey: group.key });
	act("selectArea", { start: BigInt(from), end: BigInt(to), tracks: groups.flatMap(group => group.tracks) });
}, [start, end]);
await page.getByText("Flow Events").click();
await page.locator("tr", { hasText: "All" }).first().locator("i").click();
await page.waitForTimeout(3000);

const top = await page.locator(".track-group-panel", { hasText: ": " }).first().boundingBox();
const last = await page.locator(".track").last().boundingBox();

await page.screenshot({ path: "request.png", clip: { x: 0, y: top.y, width: 1425, height: last.y + last.height - top.y } });
await close();
