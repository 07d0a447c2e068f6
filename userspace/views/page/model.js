// SPDX-License-Identifier: GPL-2.0
// Loads the data that views/html.c wrote, and formats numbers. All times are in nanoseconds.
/* exported load, countText, durationText, percentText, counted, element, byId */

/**
 * @typedef {object} Func  It has times only if one of its calls returned.
 * @property {string} name
 * @property {string | null} module
 * @property {number} calls  0 if it is known only as a caller
 * @property {boolean} [gap]  it is the mark for calls whose callers were not recorded
 * @property {number} [total]
 * @property {number} [self]
 * @property {number} [mean]
 * @property {number} [p50]
 * @property {number} [p99]
 * @property {number} [max]
 * @property {number} [firstOctave]
 * @property {number[]} [octaves]  calls by the highest bit of their duration, from firstOctave on
 * @property {number[][]} edges  [caller's index, calls, time, tail calls, calls through untraced code]
 * @property {Row[]} callers  this and the rest are added by the page
 * @property {Row[]} callees
 * @property {boolean} match
 *
 * @typedef {"calls" | "total" | "self" | "mean" | "p50" | "p99" | "max"} Column
 * @typedef {{func: Func, note: string} & Partial<Record<Column, number>>} Row
 *
 * @typedef {object} Path
 * @property {Func | null} func  null in the root
 * @property {Path | null} parent
 * @property {Path[]} children
 * @property {number} depth
 * @property {number} calls
 * @property {number} self
 * @property {{time: number, calls: number}} within  of this path and all beneath it
 * @property {number} start  the weight that lies to its left in the flame graph
 * @property {boolean} holdsMatch
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {string | null} caveat
 * @property {boolean} timed
 * @property {string} [only]  the one kind of time that all times count, such as "asleep"
 * @property {Func[]} funcs
 * @property {number[][]} paths  [depth, function's index, calls, self time], depth first
 */

/** @param {Func[]} funcs */
function linkFuncs(funcs) {
	for (const func of funcs)
		Object.assign(func, { callers: [], callees: [], match: false });
	for (const to of funcs) {
		for (const [index, calls, time, tail, untraced] of to.edges) {
			const total = to.total === undefined ? undefined : time;
			/** @type {(count: number, how: string) => string} */
			const some = (count, how) => count && count < calls ? `${countText(count)} ${how}` :
				count ? how : "";
			const note = [some(tail, "tail"), some(untraced, "via untraced")]
				.filter(Boolean).join(", ");

			to.callers.push({ func: funcs[index], note, calls, total });
			funcs[index].callees.push({ func: to, note, calls, total });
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
	const paths = [[0, -1, 0, 0]].concat(data.paths).map(([depth, index, calls, self]) => {
		const parent = depth ? open[depth - 1] : null;

		open[depth] = {
			func: depth ? data.funcs[index] : null, parent, children: [], depth, calls, self,
			within: { time: self, calls }, start: 0, holdsMatch: false,
		};
		parent?.children.push(open[depth]);
		return open[depth];
	});

	for (const { parent, within } of [...paths].reverse()) {
		if (parent) {
			parent.within.time += within.time;
			parent.within.calls += within.calls;
		}
	}
	return paths;
}

function load() {
	/** @type {Data} */
	const data = JSON.parse(byId("data", HTMLElement).textContent ?? "");

	linkFuncs(data.funcs);
	return { ...data, paths: linkPaths(data) };
}

const NUMBERS = new Intl.NumberFormat("en-US");

/** @param {number} count */
function countText(count) {
	return NUMBERS.format(count);
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} ns */
function durationText(ns) {
	if (ns < 1000)
		return `${ns} ns`;
	if (ns < 999995)
		return `${(ns / 1e3).toFixed(2)} µs`;
	return ns < 999995000 ? `${(ns / 1e6).toFixed(2)} ms` : `${(ns / 1e9).toFixed(2)} s`;
}

/** @type {(part: number, whole: number) => string} */
const percentText = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;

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
