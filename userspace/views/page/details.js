// SPDX-License-Identifier: GPL-2.0
// The panel of the chosen function: its histogram, its single calls, and its callers and callees.
/* exported Details */

// These are enum example_kind and EXAMPLES_IN_GROUP of calls/examples.h.
const RETURNED = 0, FAILED = 1, STILL_OPEN = 2;
const CALLS_LISTED = 5;

/** @param {number} octave */
const octaveStart = octave => octave ? 2 ** octave : 0;
/** @param {number} octave */
const octaveText = octave => `${durationText(octaveStart(octave))} to ${durationText(octaveStart(octave + 1))}`;

/**
 * Returns the groups of a function, the slowest first. Those of the kind RETURNED that have no call
 * in the page are made up here.
 * @param {Func} func
 * @returns {Group[]}
 */
function groupsOf({ groups = [], octaves = [], firstOctave = 0 }) {
	/** @type {Group[]} */
	const returned = octaves.map((calls, i) => groups.find(([kind, , octave]) =>
		kind === RETURNED && octave === firstOctave + i) ?? [RETURNED, "", firstOctave + i, calls]);

	return [...returned.reverse(), ...groups.filter(([kind]) => kind !== RETURNED)];
}

/** @param {Group[]} groups */
const callsIn = groups => groups.reduce((sum, [, , , calls]) => sum + calls, 0);

class Details {
	/**
	 * @param {Model} model
	 * @param {(func: Func) => void} choose
	 */
	constructor(model, choose) {
		const columns = model.timed ? ["calls", "total"] : ["calls"];

		this.model = model;
		this.callers = new Table("callers", "Called by", columns, choose);
		this.callees = new Table("callees", "Calls to", columns, choose);
		/** @type {Func | undefined} */
		this.func = undefined;
	}

	/**
	 * @param {Func} func
	 * @param {number | undefined} bar
	 * @param {Line | undefined} call  the one whose tree is open
	 */
	show(func, bar, call) {
		if (func !== this.func) {
			this.func = func;
			this.showFacts(func);
			this.callers.show(func.callers);
			this.callees.show(func.callees);
			explainNotes("edge-notes", [...func.callers, ...func.callees]);
			if (func.moreCallers || func.moreCallees) {
				byId("edge-notes", HTMLElement).append(`The page has no room for ${
					counted(func.moreCallers ?? 0, "more caller")} and ${
					counted(func.moreCallees ?? 0, "more callee")}. `);
			}
		}
		this.showHistogram(func, bar);
		this.showCalls(func, bar, call);
	}

	/** @param {Func} func */
	showFacts(func) {
		const uncalled = func.gap ? "stands for calls that were not recorded" : "seen only as a caller";
		const parts = [func.calls ? counted(func.calls, "call") : uncalled];

		if (func.returned && func.returned < func.calls)
			parts[0] += `, of which ${countText(func.returned)} returned`;
		if (func.module)
			parts.unshift(func.module);
		if (func.total !== undefined && !this.model.lacksCallees)
			parts.push(`${percentText(func.total, this.model.paths[0].within.time)} of the traced time`);
		byId("chosen", HTMLElement).textContent = func.name;
		byId("facts", HTMLElement).textContent = parts.join(" · ");
	}

	/**
	 * @param {Func} func
	 * @param {number | undefined} chosen
	 */
	showHistogram({ name, octaves = [], firstOctave = 0, groups = [] }, chosen) {
		const histogram = byId("histogram", HTMLElement), most = Math.max(...octaves);
		const bars = octaves.map((count, i) => {
			const octave = firstOctave + i, fill = element("i");
			const failed = callsIn(groups.filter(group => group[0] === FAILED && group[2] === octave));
			const title = `${octaveText(octave)}: ${counted(count, "call")}${
				failed ? `, of which ${countText(failed)} failed` : ""}`;

			if (!count)
				return element("div", { title });
			fill.style.height = `max(2px, ${percentText(count, most)})`;
			fill.style.setProperty("--part", failed ? `max(2px, ${percentText(failed, count)})` : "0px");
			return element("a", {
				id: `bar-${octave}`, title, "aria-label": title,
				"aria-current": String(octave === chosen),
				href: addressWith({ name, bar: octave === chosen ? "" : String(octave) }),
			}, fill);
		});

		histogram.hidden = !bars.length;
		histogram.replaceChildren(element("span", {}, durationText(octaveStart(firstOctave))), ...bars,
			element("span", {}, durationText(octaveStart(firstOctave + bars.length))));
	}

	/**
	 * Returns a list of the slowest calls of some groups. It ends at the first that is not in the page.
	 * @param {string} heading
	 * @param {Group[]} groups  the slowest first
	 * @param {Line | undefined} current
	 */
	makeList(heading, groups, current) {
		const ids = [], [kind] = groups[0];

		for (const [, , , calls, ...slowest] of groups) {
			ids.push(...slowest);
			if (slowest.length < calls)
				break;
		}
		const lines = ids.slice(0, CALLS_LISTED).flatMap(id => this.model.calls.get(String(id)) ?? []);
		const links = lines.map(line => {
			const time = line.ns === null ? line.result.replace(/^\D+/, "") : durationText(line.ns);
			const made = link({ name: line.func?.name, call: line.id }, time);

			made.id = `call-${kind}-${line.id}`;
			made.title = `${line.func?.name}${line.text} ${line.result}`;
			made.setAttribute("aria-current", String(line === current));
			made.classList.toggle("failed", line.failed);
			return made;
		});

		return element("p", { class: ["returned", "failed", "open"][kind] }, element("span", {}, heading), " ",
			...links.length ? links : ["the page has no room for them"]);
	}

	/**
	 * @param {Func} func
	 * @param {number | undefined} bar
	 * @param {Line | undefined} call
	 */
	showCalls(func, bar, call) {
		const lists = [];
		const groups = groupsOf(func).filter(([kind, , octave]) =>
			bar === undefined || (octave === bar && kind !== STILL_OPEN));
		/** @param {number} wanted */
		const ofKind = wanted => groups.filter(([kind]) => kind === wanted);
		const returned = ofKind(RETURNED), failed = ofKind(FAILED), open = ofKind(STILL_OPEN);

		if (returned.length) {
			lists.push(this.makeList(`Slowest of ${countText(callsIn(returned))}${
				bar === undefined ? "" : ` from ${octaveText(bar)}`}:`, returned, call));
		}
		for (const error of new Set(failed.map(([, name]) => name))) {
			const same = failed.filter(([, name]) => name === error);

			lists.push(this.makeList(`${countText(callsIn(same))} failed with ${error}:`, same, call));
		}
		if (open.length)
			lists.push(this.makeList(`${countText(callsIn(open))} still open, for:`, open, call));
		if (returned.length) {
			lists.push(element("small", {}, failed.length ? "" : "No failure was found. ",
				bar === undefined ? "Click a bar for its calls. " : link({ bar: "" }, "All bars"),
				bar === undefined ? "" : ". ", ...this.commandsForMore(func, bar, failed.length > 0)));
		}
		if (!this.model.timed && !this.model.open && func.calls)
			lists.push(element("small", {},
				"Single calls need times: record with --graph, and export without --weight calls."));
		byId("examples", HTMLElement).replaceChildren(...lists);
	}

	/**
	 * @param {Func} func
	 * @param {number | undefined} bar
	 * @param {boolean} failed
	 */
	commandsForMore(func, bar, failed) {
		const { file } = this.model;

		return ["For more: ", bar ?
			command("report", "-i", file, "-l", symbolName(func),
				"--slower-than", `${octaveStart(bar) - 1}ns`) :
			command("profile", "-i", file, "--calls", "--slowest", 4 * CALLS_LISTED, func.name),
		...failed ? [" and ", command("errors", "-i", file, "--all")] : []];
	}
}
