// SPDX-License-Identifier: GPL-2.0
// Loads the data that views/html.c wrote, and formats numbers. All times are in nanoseconds.
/* exported load, countText, durationText, percentText, counted, baseName, symbolName, command,
   element, byId */

/**
 * @typedef {object} Func  It also has a member for each of Data.columns in which it has a value.
 * @property {string} name
 * @property {string | null} module
 * @property {number} calls  0 if it is known only as a caller
 * @property {boolean} [gap]  it is the mark for calls whose callers were not recorded
 * @property {number} [total]
 * @property {number} [self]
 * @property {string} [notes]  what "profile" prints after its name
 * @property {string} [counters]  its cells under Data.counters
 * @property {number} [firstOctave]
 * @property {number[]} [octaves]  calls by the highest bit of their duration, from firstOctave on
 * @property {number[][]} edges  [caller's index, calls, time, tail calls, calls through untraced code]
 * @property {number} [moreCallers]  how many the page has no room for
 * @property {number} [moreCallees]
 * @property {Group[]} [groups]
 * @property {Row[]} callers  this and the rest are added by the page
 * @property {Row[]} callees
 * @property {number} returned
 * @property {boolean} match
 *
 * @typedef {[kind: number, error: string, octave: number, calls: number, ...slowest: Id[]]} Group
 *   Some calls of a function; see calls/examples.h.
 * @typedef {number | string} Id  a call's number, as in "report --json"; "CALL.FILE" in a later file
 *
 * @typedef {object} Row
 * @property {Func} func
 * @property {string} note
 * @property {string} [aside]  a note that gives way to the name
 * @property {Record<string, number | undefined>} values  by column
 * @property {Record<string, string>} [texts]  for cells that are more than a number
 *
 * @typedef {object} Path
 * @property {Func | null} func  null in the root, and in what stands for paths that are left out
 * @property {Path | null} parent
 * @property {Path[]} children
 * @property {number} index
 * @property {number} depth
 * @property {number} calls
 * @property {number} self
 * @property {{time: number, calls: number}} within  of this path and all beneath it
 * @property {number} start  the weight that lies to its left in the flame graph
 * @property {boolean} holdsMatch
 *
 * @typedef {[up: number, flags: number, ns: number | null, children: number, childrenNs: number,
 *   text: string, index: number | null, result?: string, id?: Id, request?: number, start?: number,
 *   actor?: string]} LineData
 *   Its parent is "up" lines before it. "index" is a call's function, or else the line that it shows.
 *
 * @typedef {object} Line  of a call tree; see views/kept_lines.h
 * @property {Line | undefined} parent
 * @property {Line[]} children
 * @property {number} allChildren  with those that are left out
 * @property {number} childrenNs  the time of all its callees
 * @property {number | null} ns
 * @property {string} text  a call's arguments, or the whole of another line
 * @property {boolean} failed
 * @property {boolean} spansGap
 * @property {boolean} handoff
 * @property {Line | undefined} shows  a hand-off that ran here
 * @property {Func | undefined} func  this and the rest are for calls
 * @property {string} result
 * @property {string} id
 * @property {number} request
 * @property {number} start
 * @property {string} actor
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {string | null} caveat
 * @property {boolean} timed
 * @property {boolean} [lacksCallees]  totals count callees that are not selected, but paths do not
 * @property {string} [only]  the one kind of time that all times count, such as "asleep"
 * @property {{inAll: string, longest: string, name: string}} [open]  what "profile" says of open calls
 * @property {string[]} files
 * @property {string[]} columns
 * @property {string} [counters]  the names of further columns
 * @property {Func[]} funcs
 * @property {number[][]} paths  depth first, from the root: [depth, function's index, calls, self
 *   time], and then the calls and the time of the paths beneath it that are left out, if any are
 * @property {number} morePaths  how many the page has no room for
 * @property {number} moreEdges
 * @property {LineData[]} lines
 *
 * @typedef {ReturnType<typeof load>} Model
 */

/** @param {Data} data */
function linkFuncs({ funcs }) {
	for (const func of funcs) {
		const returned = (func.octaves ?? []).reduce((sum, count) => sum + count, 0);

		Object.assign(func, { callers: [], callees: [], returned, match: false });
	}
	for (const to of funcs) {
		for (const [index, calls, time, tail, untraced] of to.edges) {
			const values = { calls, total: to.total === undefined ? undefined : time };
			/** @type {(count: number, how: string) => string} */
			const some = (count, how) => count && count < calls ? `${countText(count)} ${how}` :
				count ? how : "";
			const note = [some(tail, "tail"), some(untraced, "via untraced"),
				to.returned && to.returned < to.calls && "may be low"].filter(Boolean).join(", ");

			to.callers.push({ func: funcs[index], note, values });
			funcs[index].callees.push({ func: to, note, values });
		}
	}
}

/**
 * @param {Data} data
 * @returns {Path[]} the root, then each path after its parent
 */
function linkPaths(data) {
	/** @type {Path[]} */
	const open = [];
	/** @type {Path[]} */
	const paths = [];
	/** @type {(depth: number, func: Func | null, calls: number, self: number) => void} */
	const add = (depth, func, calls, self) => {
		const parent = depth ? open[depth - 1] : null;

		open[depth] = {
			func, parent, children: [], index: paths.length, depth, calls, self,
			within: { time: self, calls }, start: 0, holdsMatch: false,
		};
		parent?.children.push(open[depth]);
		paths.push(open[depth]);
	};

	for (const [depth, index, calls, self, moreCalls, moreTime] of data.paths) {
		add(depth, depth ? data.funcs[index] : null, calls, self);
		if (moreCalls !== undefined)
			add(depth + 1, null, moreCalls, moreTime);
	}
	for (const { parent, within } of [...paths].reverse()) {
		if (parent) {
			parent.within.time += within.time;
			parent.within.calls += within.calls;
		}
	}
	return paths;
}

/**
 * Adds the callers and callees that only the flame graph knows, such as the frames of stacks.
 * @param {Path[]} paths
 */
function linkFrames(paths) {
	/** @type {Map<Func, Map<Func, number>>} by callee and caller, the calls that lie beneath */
	const beneath = new Map();
	/** @type {(path: Path, above: Path | null) => boolean} */
	const repeats = (path, above) => {
		while (above && (above.func !== path.func || above.parent?.func !== path.parent?.func))
			above = above.parent;
		return !!above;
	};

	for (const path of paths) {
		const to = path.func, from = path.parent?.func;

		if (!to || !from || to.gap || (path.calls && path.parent?.calls) || repeats(path, path.parent))
			continue;
		const callers = beneath.get(to) ?? new Map();

		beneath.set(to, callers.set(from, (callers.get(from) ?? 0) + path.within.calls));
	}
	for (const [to, callers] of beneath) {
		for (const { func } of to.callers)
			callers.delete(func);
		for (const [from, calls] of callers) {
			const note = `in ${counted(calls, "stack")}`, values = { stacks: calls };

			to.callers.push({ func: from, note, values });
			from.callees.push({ func: to, note, values });
		}
	}
}

/** @param {Data} data */
function linkLines(data) {
	/** @type {Line[]} */
	const lines = [];

	for (const [up, flags, ns, allChildren, childrenNs, text, index, ...ofCall] of data.lines) {
		const [result = "", id = "", request = 0, start = 0, actor] = ofCall;
		const parent = up ? lines[lines.length - up] : undefined;
		const line = {
			parent, children: [], allChildren, childrenNs, ns, text,
			failed: !!(flags & 1), spansGap: !!(flags & 2), handoff: !!(flags & 4),
			shows: index === null || ofCall.length ? undefined : lines[index],
			func: index === null || !ofCall.length ? undefined : data.funcs[index],
			result, id: String(id), request, start, actor: actor ?? parent?.actor ?? "",
		};

		parent?.children.push(line);
		lines.push(line);
	}
	return lines;
}

function load() {
	/** @type {Data} */
	const data = JSON.parse(byId("data", HTMLElement).textContent ?? "");
	const paths = linkPaths(data), lines = linkLines(data);

	linkFuncs(data);
	linkFrames(paths);
	const drawn = new Set(paths.map(path => path.func));

	return {
		...data,
		paths,
		// The others belong only to calls that were not selected.
		funcs: data.funcs.filter(func => func.calls || func.callees.length || drawn.has(func)),
		calls: new Map(lines.filter(line => line.func && !line.func.gap).map(line => [line.id, line])),
		file: data.files.length === 1 ? data.files[0] : "FILE",
		follows: lines.some(line => line.handoff),
	};
}

const NUMBERS = new Intl.NumberFormat("en-US");

/** @param {number} count */
function countText(count) {
	return NUMBERS.format(count);
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * This rounds a half up in whole numbers, as duration_text() in views/totals.c does.
 * @param {number} ns
 */
function durationText(ns) {
	const step = ns < 1e3 ? 1 : ns < 1e6 ? 10 : ns < 1e9 ? 1e4 : 1e7;
	const rounded = ns - ns % step + (ns % step * 2 >= step ? step : 0);

	if (rounded < 1e3)
		return `${rounded} ns`;
	if (rounded < 1e6)
		return `${(rounded / 1e3).toFixed(2)} us`;
	return rounded < 1e9 ? `${(rounded / 1e6).toFixed(2)} ms` : `${(rounded / 1e9).toFixed(2)} s`;
}

/**
 * This rounds as share_text() in views/profile_columns.c does.
 * @type {(part: number, whole: number) => string}
 */
function percentText(part, whole) {
	const tenths = whole ? (BigInt(part) * 2000n / BigInt(whole) + 1n) / 2n : 0n;

	return `${tenths / 10n}.${tenths % 10n}%`;
}

/**
 * Returns a function's name without what the compiler and func_label() added, such as ".isra.0".
 * @param {string} label
 */
function baseName(label) {
	return label.startsWith("[") ? label : label.replace(/(?!^)([.#]| \[).*/, "");
}

/**
 * Returns the name by which kftrace's options know a function.
 * @param {Func} func
 */
function symbolName(func) {
	return func.name.replace(/(#| \[).*/, "");
}

/**
 * Returns a command line of kftrace that can be pasted into a shell.
 * @param {(string | number)[]} words
 */
function command(...words) {
	return element("code", {}, ["kftrace", ...words].map(String).map(word =>
		/^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`).join(" "));
}

/**
 * Names reach the page only as text: the page's policy forbids parsing markup.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
	const made = document.createElement(tag);

	for (const [name, value] of Object.entries(attributes))
		made.setAttribute(name, value);
	made.append(...children);
	return made;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function byId(id, type) {
	const found = document.getElementById(id);

	if (!(found instanceof type))
		throw new Error(`the page lacks #${id}`);
	return found;
}
