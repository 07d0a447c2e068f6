// SPDX-License-Identifier: GPL-2.0
// Checks with Perfetto's SQL that both formats of a timeline hold what "report --json" says.
import assert from "node:assert/strict";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { jsonLines, kftrace } from "./browser.js";
import { expectedArrows, expectedCalls, expectedStates, flatten } from "./perfetto_expected.js";
import { close, open, sql } from "./perfetto_ui.js";

// The slices with the row of each, which is "227 (irq)" for one that is named "dd-227 (irq)".
const SLICES = `(select slice.*, thread.name as row from slice
	left join thread_track on thread_track.id = track_id left join thread using (utid))`;
const rowOf = name => name.replace(/^.*-(?=\d+( \(\w+\))?$)/, "");

const sorted = rows => rows.map(row => JSON.stringify(row)).sort();
const same = (found, wanted, what) => {
	assert.ok(wanted.length, `the recording has no ${what}`);
	assert.deepEqual(sorted(found), sorted(wanted), what);
};
const count = (lines, type) => lines.filter(line => line.type === type).length;
const report = (...files) => jsonLines(kftrace("report", "--json", ...files.flatMap(file => ["-i", file])));

// Exports the inputs in each format, and runs body() while that is open. It gets the prefix of the
// keys of arguments, and whether the format is pftrace. Returns the ratio of the files' sizes.
async function check(name, inputs, body) {
	const files = ["json", "pftrace"].map(suffix => `${name.replaceAll(" ", "-")}.${suffix}`);

	for (const file of files) {
		const native = file.endsWith(".pftrace");

		console.log(`# ${file}`);
		kftrace("export", "-o", file, ...inputs);
		await open(file);
		assert.deepEqual(await sql("select name, value from stats where value and severity != 'info'"), []);
		assert.deepEqual(await sql("select name from slice where dur < 0"), []);
		await body(native ? "debug" : "args", native);
		appendFileSync(process.env.SUBTESTS, `ok Perfetto opens ${file}\n`);
	}
	return statSync(files[1]).size / statSync(files[0]).size;
}

async function checkCalls(lines, prefix) {
	const values = new Map();

	for (const [id, key, value] of await sql(`select slice.id, key, display_value from slice
		join args using (arg_set_id) where category = 'call' and display_value is not null`)) {
		const name = key.slice(prefix.length + 1);

		if (/^(args|retval|out|time|cpu|duration_ns)\b/.test(name))
			values.set(id, [...values.get(id) ?? [], flatten(value, name)[0]]);
	}
	same((await sql(`select call.id, call.name, call.row, parent.name from ${SLICES} call
		left join slice parent on parent.id = call.parent_id and parent.category = 'call'
		where call.category = 'call'`)).map(([id, name, row, parent]) =>
		[name, rowOf(row), parent, values.get(id).sort()]), expectedCalls(lines), "calls");
}

async function arrows() {
	return (await sql(`select a.category, a.row, a.ts, b.category, b.row, b.ts from flow
		join ${SLICES} a on a.id = slice_out join ${SLICES} b on b.id = slice_in`))
		.map(row => row.map((cell, column) => column % 3 === 1 ? rowOf(cell) : cell));
}

// The JSON has no states.
async function checkStates(lines, native) {
	const found = await sql(`select thread.tid, ts, ts + dur, state || iif(io_wait, ' io', ''), waker.tid
		from thread_state join thread using (utid) left join thread waker on waker.utid = waker_utid
		where state != 'I'`);

	if (native)
		same(found, expectedStates(lines), "states");
	else
		assert.deepEqual(found, []);
	assert.deepEqual(await sql("select count(*) from slice where category = 'state'"), [[0]]);
}

for (const name of ["follow-fio", "profile-times-follow", "profile-times-sched"]) {
	const lines = report(`${name}.kft`);

	const share = await check(name, [`${name}.kft`], async (prefix, native) => {
		await checkCalls(lines, prefix);
		same(await arrows(), expectedArrows(lines), "arrows");
		await checkStates(lines, native);
		assert.deepEqual(await sql("select count(*) from slice where category = 'event'"),
			[[count(lines, "event")]]);
	});

	// The number of events in the others depends on the scheduler, and can be only a few dozen.
	if (name === "follow-fio")
		assert.ok(share < 1 / 5, `pftrace takes ${share} of the JSON's size`);
}

// Three machines: the first has lost events, and the others have the ids of tasks in common.
const machines = ["record-gaps.kft", "follow-fio.kft", "profile-times-follow.kft"];
const reports = machines.map(file => report(file));

const mergedShare = await check("three recordings", machines, async (prefix, native) => {
	const all = reports.flat(), counts = Object.fromEntries(await sql("select category, count(*) from slice group by 1"));

	assert.equal(counts.call, all.filter(line => line.type === "exit" && line.call).length);
	assert.equal(counts.lost, count(all, "lost"));
	assert.equal(counts.state, native ? reports.slice(1).flatMap(expectedStates).length : undefined);
	assert.equal((await arrows()).length, reports.flatMap(expectedArrows).length);
	assert.deepEqual(await sql(`select parent.category from slice join slice parent on parent.id = slice.parent_id
		where slice.ts + slice.dur > parent.ts + parent.dur + 1`), []);
	if (native)
		assert.match((await sql("select str_value from metadata where name = 'cr-caveat'"))[0][0], /lost \d+ events/);
});

assert.ok(mergedShare < 1 / 5, `pftrace takes ${mergedShare} of the JSON's size`);

// Writes a trace of PyTorch's form around the first three outermost calls of one thread.
function writeProfile(file, lines) {
	const exits = lines.filter(line => line.type === "exit" && !line.depth && !line.level);
	const { pid, tid } = exits[0], events = [];
	const [held, cutAtEnd, cutAtStart] = exits.filter(exit => exit.tid === tid).map(exit =>
		({ from: lines.find(line => line.type === "entry" && line.call === exit.call).ts, to: exit.ts }));
	const add = (cat, name, from, to, args) => events.push({
		ph: "X", cat, name, ts: from / 1000, dur: (to - from) / 1000, args,
		...cat === "kernel" ? { pid: args.device, tid: args.stream } : { pid, tid },
	});
	const kernel = (name, from, to, correlation, stream = 7) =>
		add("kernel", name, held.from + from, held.from + to, { device: 0, stream, correlation });
	const [, second, nanoseconds] = lines[0].start_wall.match(/(.*)\.(\d+)Z/);

	add("user_annotation", "ProfilerStep#1", held.from - 90, cutAtStart.to + 90);
	add("user_annotation", "</b>\"\\", held.from - 80, held.to + 80);
	add("cuda_runtime", "cudaGraphLaunch", held.from - 70, held.to + 70, { correlation: 1 });
	add("cuda_driver", "cuGraphLaunch", held.from - 50, held.to + 50, { correlation: 9 });
	add("cuda_runtime", "ends inside a call", cutAtEnd.from - 50, cutAtEnd.from + 50, { correlation: 2 });
	add("cuda_runtime", "begins inside a call", cutAtStart.to - 50, cutAtStart.to + 50, { correlation: 3 });
	kernel("first", 0, 100, 1);
	kernel("overlaps the first", 90, 150, 1);
	kernel("on another stream", 0, 100, 1, 8);
	kernel("before its launch", 200, 210, 2);
	kernel("not launched", 300, 310, 4);
	kernel("late", cutAtStart.to - held.from, cutAtStart.to - held.from + 50, 3);
	// Their names are more than pftrace keeps interned.
	for (let i = 0; i < 1500; i++)
		kernel(`${i}`.padEnd(4000, "k"), 10 * i, 10 * i + 7, 100 + i, 9);
	writeFileSync(file, `{"traceEvents":${JSON.stringify(events)},
		"baseTimeNanoseconds":${Date.parse(`${second}Z`) / 1000}${nanoseconds}}`);
}

writeProfile("torch.json", report("follow-fio.kft"));
const joined = report("follow-fio.kft", "torch.json");

await check("recording and profile", ["follow-fio.kft", "torch.json"], async (prefix, native) => {
	const slices = category => sql(`select name, ts, ${native ? "dur" : `extract_arg(arg_set_id, 'args.duration_ns')`}
		from slice where category = '${category}'`);
	const lineOf = name => joined.find(line => line.name === name);
	const { tid } = lineOf("first");
	const launch = (call, row, work, stream) => ["api", row, lineOf(call).ts, "gpu", stream, lineOf(work).ts];
	const early = lineOf("before its launch").ts;

	await checkCalls(joined, prefix);
	for (const type of ["api", "gpu"])
		same(await slices(type), joined.filter(line => line.type === type)
			.map(line => [line.name, line.ts, line.duration_ns]), type);
	same(await sql(`select slice.name, parent.name from slice join slice parent on parent.id = slice.parent_id
		where parent.category in ('api', 'range', 'gpu')`),
	[["cuGraphLaunch", "cudaGraphLaunch"], ["aio_read", "cuGraphLaunch"], ["</b>\"\\", "ProfilerStep#1"]], "nesting");
	same(await arrows(), [
		...expectedArrows(joined),
		launch("cudaGraphLaunch", `${tid}`, "first", "stream 7"),
		launch("cudaGraphLaunch", `${tid}`, "overlaps the first", "stream 7 (overlapping)"),
		launch("cudaGraphLaunch", `${tid}`, "on another stream", "stream 8"),
		launch("begins inside a call", `${tid} (overlapping)`, "late", "stream 7"),
		["launch", `${tid}`, early, "gpu", "stream 7", early],
	], "arrows");
	assert.deepEqual(await sql("select key from args where key glob '*.cpu' and int_value > 1"), []);
});

// These are the same in every run, and no edge in them has to move.
await check("exact times", ["format-2-follow.kft"], async (prefix, native) => {
	const lines = report("format-2-follow.kft");
	const entries = new Map(lines.filter(line => line.type === "entry").map(line => [line.call, line.ts]));

	same(await sql(`select ts, ${native ? "dur" : "extract_arg(arg_set_id, 'args.duration_ns')"}
		from slice where category = 'call'`),
	lines.filter(line => line.type === "exit").map(line => [entries.get(line.call), line.duration_ns]), "times");
	if (native)
		assert.deepEqual(await sql(`select strftime('%Y-%m-%dT%H:%M:%S', clock_value / 1000000000, 'unixepoch') ||
			printf('.%09dZ', clock_value % 1000000000) from clock_snapshot where clock_name = 'REALTIME' and not ts`),
		[[lines[0].start_wall]]);
});

// This one has arguments of every type.
kftrace("export", "-o", "types.pftrace", "format-1-types.kft");
await open("types.pftrace");
await checkCalls(report("format-1-types.kft"), "debug");
appendFileSync(process.env.SUBTESTS, "ok Perfetto opens types.pftrace\n");

await close();
