// SPDX-License-Identifier: GPL-2.0
// Works out what a timeline must hold from the lines of "report --json", for a recording without gaps.

const LEVELS = ["task", "softirq", "irq", "nmi"];

// Names the row of a line as "227 (irq)", or as "<idle> CPU 1 (irq)".
function rowOf({ tid, cpu, level, context = LEVELS[level] }) {
	return `${tid || `<idle> CPU ${cpu}`}${context === "task" ? "" : ` (${context.replace("nmi", "NMI")})`}`;
}

// Returns a value as "KEY=VALUE" for each of its leaves. Perfetto's own format puts "_" for the
// punctuation in a key, and Perfetto prints numbers in its own way.
export function flatten(value, key) {
	if (value === null || value === undefined)
		return [];
	if (typeof value === "object")
		return Object.entries(value).flatMap(([name, inner]) =>
			flatten(inner, Array.isArray(value) ? `${key}[${name}]` : `${key}.${name}`));
	return [`${key.replace(/[.[\]]/g, "_")}=${/^-?[\d.e+]+$/.test(value) ? Number(value) : value}`];
}

// Returns [function, row, traced caller, values] for each call that returned.
export function expectedCalls(lines) {
	const calls = [], stacks = new Map();
	const returned = new Set(lines.filter(line => line.type === "exit").map(line => line.call));

	for (const line of lines.filter(({ type, call }) => ["entry", "exit"].includes(type) && returned.has(call))) {
		const row = rowOf(line), stack = stacks.get(row) ?? [];

		stacks.set(row, stack);
		if (line.type === "entry") {
			stack.push(line);
			continue;
		}
		const entry = stack.pop(), values = { ...line, cpu: entry.cpu, args: entry.args };

		calls.push([line.func, row, stack.at(-1)?.func ?? null, ["args", "retval", "out", "time", "cpu", "duration_ns"]
			.flatMap(key => flatten(values[key], key)).sort()]);
	}
	return calls;
}

// Returns the wake-up that ended each sleep, by the line at which its thread runs again. That is the
// first after the sleep began, or else the last before it.
function wakeUps(lines) {
	const ends = new Map(), threads = new Map();

	for (const line of lines) {
		const thread = threads.get(line.tid) ?? {};

		threads.set(line.tid, thread);
		if (line.type === "sleep") {
			thread.asleep = true;
		} else if (line.type === "wake" && !thread.woken) {
			Object.assign(thread, { wake: line, woken: thread.asleep });
		} else if (line.type === "resume") {
			if ("sleeping_ns" in line)
				ends.set(line, thread.wake);
			threads.delete(line.tid);
		}
	}
	return ends;
}

// Returns [category, row, time] of both ends of the arrow of each hand-off and each wake-up.
export function expectedArrows(lines) {
	const queued = new Map(lines.filter(line => line.type === "queue").map(line => [line.id, line]));

	return [
		...lines.filter(line => line.type === "handoff" && !line.queue_lost).map(run => [
			"queue", rowOf(queued.get(run.id)), Math.min(queued.get(run.id).ts, run.ts),
			"handoff", rowOf(run), run.ts]),
		...[...wakeUps(lines)].map(([resume, wake]) => [
			"wake", rowOf(wake.waker), wake.ts, "resume", `${resume.tid}`, resume.ts]),
	];
}

// Returns [tid, start, end, state, waker] for each state of a thread that is inside a call or a run.
export function expectedStates(lines) {
	const steps = { entry: 1, handoff: 1, exit: -1, handoff_end: -1 };
	const states = [], threads = new Map(), wakes = wakeUps(lines);

	for (const line of lines.filter(({ tid, inferred }) => tid && !inferred)) {
		const thread = threads.get(line.tid) ?? { depth: 0 };
		const change = (state, ts = line.ts, waker = null) => {
			if (thread.state && ts > thread.ts)
				states.push([line.tid, thread.ts, ts, thread.state, thread.waker]);
			Object.assign(thread, { state, ts, waker });
		};

		threads.set(line.tid, thread);
		if (line.type in steps && rowOf(line) === `${line.tid}`) {
			thread.depth += steps[line.type];
			if (!thread.depth || !thread.state)
				change(thread.depth ? "Running" : null);
		} else if (line.type === "preempt") {
			change("R+");
		} else if (line.type === "sleep") {
			change(!line.uninterruptible ? "S" : line.iowait ? "D io" : "D");
		} else if (line.type === "resume") {
			const wake = wakes.get(line);

			if (wake)
				change("R", Math.max(wake.ts, thread.ts), wake.ts > thread.ts ? wake.waker.tid : null);
			change("Running");
		}
	}
	return states;
}
