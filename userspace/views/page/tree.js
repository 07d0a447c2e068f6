// SPDX-License-Identifier: GPL-2.0
// One call as a tree, with the arguments, results and hand-offs of all that is beneath it.
/* exported Tree */

const OPEN_WHOLE_UP_TO = 80;
const HANDOFFS_OPENED = 20;
const DEEPEST_INDENT = 40;
const CALLERS_SHOWN = 12;

/**
 * @typedef {object} Twig  A row of the tree. A line can be in the trees of several calls.
 * @property {Line | undefined} line  undefined in a row that stands for lines that are left out
 * @property {Twig | undefined} parent
 * @property {number} depth
 * @property {string} remark
 * @property {number | null} ns
 * @property {boolean} branches
 * @property {boolean} open
 */

/**
 * @param {Line} root
 * @returns {Twig[]} depth first
 */
function growTwigs(root) {
	/** @type {(line: Line | undefined, parent: Twig | undefined) => Twig} */
	const make = (line, parent) => ({
		line, parent, depth: parent ? parent.depth + 1 : 0, remark: "", ns: line?.ns ?? null,
		branches: false, open: false,
	});
	const twigs = [], waiting = [make(root, undefined)], seen = new Set();

	for (let twig; (twig = waiting.pop());) {
		// A run can be in one tree twice: where it was queued, and where it ran.
		const line = twig.line?.shows ?? twig.line;

		twigs.push(twig);
		if (!line?.allChildren)
			continue;
		if (seen.has(line)) {
			twig.remark = ", shown above";
			continue;
		}
		seen.add(line);
		twig.branches = true;
		for (const child of [...line.children].reverse())
			waiting.push(make(child, twig));
		if (line.children.length < line.allChildren) {
			const rest = make(undefined, twig);
			const keptNs = line.children.reduce((sum, child) =>
				sum + (child.func ? child.ns ?? child.childrenNs : child.shows?.childrenNs ?? 0), 0);

			rest.remark = `… left out: ${countText(line.allChildren - line.children.length)} of ${
				counted(line.allChildren, "line")}`;
			rest.ns = line.childrenNs > keptNs ? line.childrenNs - keptNs : null;
			waiting.push(rest);
		}
	}
	return twigs;
}

/** @param {Twig} twig */
function selfTime({ line }) {
	return line?.func && line.ns !== null ? Math.max(line.ns - line.childrenNs, 0) : -1;
}

class Tree {
	/** @param {Model} model */
	constructor(model) {
		this.model = model;
		/** @type {List<Twig>} */
		this.list = new List("tree", 0, (twig, index) => this.makeRow(twig, index));
		/** @type {Twig[]} */
		this.twigs = [];
		this.list.view.addEventListener("keydown", event => this.onKey(event));
		for (const [id, action] of Object.entries({
			expand: () => this.openAll(!this.twigs.every(twig => twig.open || !twig.branches)),
			heaviest: () => this.goTo(this.heaviest()),
			failure: () => this.goTo(this.nextFailure()),
		})) {
			byId(id, HTMLElement).addEventListener("click", () => {
				action();
				this.list.view.focus();
			});
		}
	}

	/** @param {Line} root */
	show(root) {
		if (root !== this.twigs[0]?.line) {
			this.twigs = growTwigs(root);
			this.openWhatMatters();
			this.list.cursor = 0;
			this.list.rows = this.twigs;
		}
		byId("failure", HTMLButtonElement).disabled = !this.twigs.slice(1).some(twig => twig.line?.failed);
		this.refresh(this.list.rows[this.list.cursor]);
		this.describeCall(root);
	}

	// Opens the way to the most self time, to where a failure or a wait began, and to hand-offs.
	openWhatMatters() {
		const { twigs } = this;
		/** @type {(twig: Twig) => boolean} */
		const isAmiss = ({ line }) => !!line && (line.failed || (!!line.func && line.ns === null));
		const chain = new Set(twigs.slice(0, 1).filter(isAmiss));

		for (const twig of twigs) {
			twig.open = twigs.length <= OPEN_WHOLE_UP_TO;
			if (twig.parent && chain.has(twig.parent) && isAmiss(twig))
				chain.add(twig);
		}
		for (const twig of [twigs[0], [...chain].at(-1), this.heaviest(),
			...twigs.filter(one => one.line?.handoff).slice(0, HANDOFFS_OPENED)])
			this.openFrom(twig);
	}

	heaviest() {
		return this.twigs.reduce((best, twig) => selfTime(twig) > selfTime(best) ? twig : best);
	}

	nextFailure() {
		const at = this.twigs.indexOf(this.list.rows[this.list.cursor]);

		return [...this.twigs.slice(at + 1), ...this.twigs].find(twig => twig.line?.failed) ?? this.twigs[0];
	}

	/** @param {Twig | undefined} twig */
	openFrom(twig) {
		for (; twig; twig = twig.parent)
			twig.open = true;
	}

	/** @param {boolean} open */
	openAll(open) {
		for (const twig of this.twigs)
			twig.open = open || !twig.parent;
		this.refresh(open ? this.list.rows[this.list.cursor] : this.twigs[0]);
	}

	/** @param {Twig} twig */
	goTo(twig) {
		this.openFrom(twig);
		this.refresh(twig);
	}

	/** @param {Twig} twig */
	toggle(twig) {
		twig.open = !twig.open;
		this.refresh(twig);
	}

	/** @param {Twig} cursor */
	refresh(cursor) {
		let closedAt = Infinity;
		const rows = this.twigs.filter(twig => {
			if (twig.depth > closedAt)
				return false;
			closedAt = twig.open ? Infinity : twig.depth;
			return true;
		});

		byId("expand", HTMLElement).textContent = rows.length < this.twigs.length ? "Expand all" : "Collapse";
		this.list.show(rows, rows.indexOf(cursor));
		this.describeTwig();
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const { list } = this, twig = list.rows[list.cursor];

		if (event.altKey || event.ctrlKey || event.metaKey)
			return;
		if (event.key === "*")
			this.openAll(true);
		else if (twig.branches && ["Enter", " ", twig.open ? "ArrowLeft" : "ArrowRight"].includes(event.key))
			this.toggle(twig);
		else if (event.key === "ArrowLeft")
			list.moveTo(list.rows.indexOf(twig.parent ?? twig));
		else if (event.key === "ArrowRight")
			list.moveTo(list.cursor + Number(twig.branches));
		else if (!list.steer(event))
			return;
		this.describeTwig();
		event.preventDefault();
	}

	/**
	 * Returns the command that prints the whole of a call.
	 * @param {Line} line
	 */
	commandFor({ id, func, request, start, ns }) {
		const { files, follows, only } = this.model, name = func ? symbolName(func) : "";

		// The work that a call hands off can outlast it.
		return command("report", "--no-fold", "-i", files[Number(id.split(".")[1] ?? 0)], "--request", request,
			...name.startsWith("0x") ? [] : ["-g", name], "--from", `${start}ns`,
			...ns === null || follows || only ? [] : ["--to", `${start + ns}ns`]);
	}

	/** @param {Line} line */
	linkTo({ func, id, text }) {
		return func && !func.gap ? link({ name: func.name, bar: "", call: id }, func.name) :
			element("bdi", {}, func?.name ?? text.replace(/: .*/, ""));
	}

	/** @param {Line} root */
	describeCall(root) {
		const { files } = this.model, cut = this.twigs.some(twig => !twig.line);
		const [number, file = 0] = root.id.split(".");
		const callers = [];
		let above = root.parent;

		for (; above && callers.length < 2 * CALLERS_SHOWN; above = above.parent)
			callers.unshift(this.linkTo(above), " › ");
		byId("call-title", HTMLElement).textContent = root.func?.name ?? "";
		byId("call-facts", HTMLElement).replaceChildren(element("bdi", {}, [
			root.ns === null ? root.result : durationText(root.ns),
			...root.failed ? ["failed"] : [],
			`by ${root.actor}`,
		].join(" · ")), [
			"",
			`at ${(root.start / 1e9).toFixed(9)}s`,
			`call ${number}`,
			`request ${root.request}`,
			...files.length > 1 ? [files[Number(file)]] : [],
			...root.spansGap ? ["events were lost during it"] : [],
		].join(" · "));
		byId("call-path", HTMLElement).replaceChildren(...above ? ["… › "] : [], ...callers,
			...callers.length ? [root.func?.name ?? ""] : []);
		byId("call-rest", HTMLElement).replaceChildren(
			cut ? "The page has no room for all of this tree. For the whole: " : "As text: ",
			this.commandFor(root));
	}

	/** @param {Twig} twig */
	words({ line, remark }) {
		return [
			...line?.func ? [element("b", {}, line.func.name)] : [],
			element("bdi", { class: "text" }, (line?.text ?? "") + remark),
			...line?.result ? [element("bdi", { class: "result" }, ` ${line.result}`)] : [],
		];
	}

	// A row is cut to the window's width, so the one at the cursor is repeated in full below.
	describeTwig() {
		const twig = this.list.rows[this.list.cursor], { line } = twig, facts = [];

		if (line?.func && line.ns !== null)
			facts.push(`${countText(line.ns)} ns, self ${durationText(selfTime(twig))} `);
		if (line?.handoff && line.ns !== null)
			facts.push(`It ran for ${durationText(line.ns)}.`);
		if (line?.func && !line.func.gap && twig.parent)
			facts.push(link({ name: line.func.name, bar: "", call: line.id }, "Open this call"));
		if (!line)
			facts.push("They may lie anywhere among their siblings. The time is that of their calls.");
		byId("line", HTMLElement).replaceChildren(element("div", {}, ...this.words(twig)),
			element("small", {}, ...facts));
	}

	/**
	 * @param {Twig} twig
	 * @param {number} index
	 */
	makeRow(twig, index) {
		const { line, ns } = twig, whole = this.twigs[0].ns ?? 0;
		const time = element("div", { class: "share" }, ns === null ? "" : durationText(ns));
		const handle = element("span", { class: "handle" }, !twig.branches ? "" : twig.open ? "▾" : "▸");
		const row = element("div", {
			role: "treeitem",
			class: line?.failed ? "failed" : line?.handoff ? "handoff" : line?.func ? "" : "note",
			"aria-level": String(twig.depth + 1),
			...twig.branches ? { "aria-expanded": String(twig.open) } : {},
		}, time, element("div", {}, handle, ...this.words(twig)));

		time.style.setProperty("--part", percentText(Math.min(ns ?? 0, whole), whole));
		handle.style.marginLeft = `${Math.min(twig.depth, DEEPEST_INDENT) * 12}px`;
		row.addEventListener("click", event => {
			this.list.moveTo(index);
			if (event.target === handle && twig.branches)
				this.toggle(twig);
			this.describeTwig();
		});
		return row;
	}
}
