// SPDX-License-Identifier: GPL-2.0
// A sortable table of functions.
/* exported Table, explainNotes */

/** @type {Record<string, string[] | undefined>} any other column is a counter */
const HEADINGS = {
	calls: ["Calls", "How often it was called"],
	total: ["Total", "Time in it and beneath it; recursion counts once"],
	self: ["Self", "Time in it, less that of the recorded calls beneath it"],
	mean: ["Mean", "The mean duration of a call"],
	p50: ["p50", "The median duration; within 0.8% above 256 calls"],
	p99: ["p99", "99% of calls took no longer; within 0.8% above 256 calls"],
	max: ["Max", "The longest call"],
	open: ["Open", "The time of its calls that had not returned when recording stopped"],
	running: ["Running", "The part of the total time on a CPU"],
	irq: ["IRQ", "The part of the total time in interrupts"],
	runnable: ["Runnable", "The part of the total time waiting for a CPU"],
	sleeping: ["Sleeping", "The part of the total time asleep"],
};

/** @type {[RegExp, string, string][]} a pattern for each note of a row, its name, and what it means */
const NOTES = [
	[/ returned/, "returned", "the times rest on only this many of its calls"],
	[/ open\b/, "open", "this many calls had not returned when recording stopped"],
	[/not split/, "not split", "this many calls are missing from the parts of the time"],
	[/tracer/, "tracer", "the estimated share of the total time that tracing took"],
	[/tail/, "tail", "a tail call: the caller jumped to the callee, which returned in its place"],
	[/via untraced/, "via untraced", "a function that was not traced lies between the two"],
	[/may be low/, "may be low", "some calls of the callee, from this caller or another, have no duration"],
	[/ stacks?$/, "in stacks", "this many recorded stacks show the pair, but its own calls were not counted"],
];

/**
 * Fills a legend with the meaning of each note that some row has.
 * @param {string} id
 * @param {Row[]} rows
 */
function explainNotes(id, rows) {
	byId(id, HTMLElement).replaceChildren(...NOTES.filter(([note]) => rows.some(row => note.test(row.note)))
		.flatMap(([, name, meaning]) => [element("b", {}, name), `: ${meaning}. `]));
}

class Table {
	/**
	 * @param {string} id
	 * @param {string} heading  of the column of names
	 * @param {string[]} columns  the other columns
	 * @param {(func: Func) => void} choose
	 */
	constructor(id, heading, columns, choose) {
		/** @type {List<Row>} */
		this.list = new List(id, 1, (row, index) => this.makeRow(row, index));
		this.grid = this.list.view;
		this.columns = columns;
		this.choose = choose;
		/** @type {Func | undefined} */
		this.chosen = undefined;
		/** @type {Map<string, number>} the value at which a cell's bar is full */
		this.largest = new Map();
		this.key = columns.includes("total") ? "total" : "calls";
		this.ascending = false;
		this.heads = new Map([
			this.makeHead("name", [heading, "Sort by name"]),
			...columns.map(column => this.makeHead(column,
				HEADINGS[column] ?? [column, `The sum of the counter ${column}`])),
		]);
		this.grid.prepend(element("div", { role: "row", class: "row head" }, ...this.heads.values()));
		this.grid.setAttribute("role", "grid");
		this.list.body.setAttribute("role", "rowgroup");
		this.grid.addEventListener("keydown", event => {
			if (event.target === this.grid)
				this.onKey(event);
		});
	}

	/**
	 * @param {string} key
	 * @param {string[]} words
	 * @returns {[string, HTMLElement]}
	 */
	makeHead(key, [text, title]) {
		const button = element("button", { title }, text);

		button.addEventListener("click", () => {
			this.ascending = key === this.key ? !this.ascending : key === "name";
			this.key = key;
			this.show(this.list.rows);
		});
		return [key, element("div", { role: "columnheader" }, button)];
	}

	/**
	 * @param {Row[]} rows
	 * @param {Func[]} first  functions that go before all others
	 */
	show(rows, first = []) {
		const { key } = this, sign = this.ascending ? 1 : -1;
		/** @type {(a: Row, b: Row) => number} */
		const byName = (a, b) => a.func.name < b.func.name ? -1 : 1;
		/** @type {(a: Row, b: Row, column: string) => number} */
		const by = (a, b, column) => (a.values[column] ?? 0) - (b.values[column] ?? 0);

		// A row with no value in this column comes last in both directions. Ties go as in "profile".
		rows.sort((a, b) => Number(first.includes(b.func)) - Number(first.includes(a.func)) ||
			(key === "name" ? sign * byName(a, b) :
				Number(a.values[key] === undefined) - Number(b.values[key] === undefined) ||
				sign * by(a, b, key) || by(b, a, "open") || by(b, a, "calls") ||
				by(b, a, "stacks") || byName(a, b)));
		for (const column of this.columns.slice(0, 3))
			this.largest.set(column, rows.reduce((n, row) => Math.max(n, row.values[column] ?? 0), 0));
		for (const [name, head] of this.heads)
			head.setAttribute("aria-sort", name !== key ? "none" : sign > 0 ? "ascending" : "descending");
		this.grid.setAttribute("aria-rowcount", String(rows.length + 1));
		this.list.show(rows, 0);
	}

	/** @param {Func | undefined} func */
	mark(func) {
		const index = this.list.rows.findIndex(row => row.func === func);

		this.chosen = func;
		this.list.moveTo(index < 0 ? this.list.cursor : index);
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const row = this.list.current();

		if (!this.list.steer(event) && event.key === "Enter" && row) {
			this.choose(row.func);
			event.preventDefault();
		}
	}

	/**
	 * @param {Row} row
	 * @param {string} column
	 */
	makeCell(row, column) {
		const value = row.values[column], largest = this.largest.get(column), text = row.texts?.[column];

		if (text)
			return element("div", { role: "gridcell", title: text }, text);
		if (value === undefined)
			return element("div", { role: "gridcell", title: "None was recorded" }, "–");
		const cell = column === "calls" ?
			element("div", { role: "gridcell", title: countText(value) }, countText(value)) :
			element("div", { role: "gridcell", title: `${countText(value)} ns` }, durationText(value));

		if (largest) {
			cell.className = "share";
			cell.style.setProperty("--part", percentText(value, largest));
		}
		return cell;
	}

	/**
	 * @param {Row} row
	 * @param {number} index
	 */
	makeRow(row, index) {
		const { func, note, aside = "" } = row, tracer = note.match(/\(tracer.*/)?.[0] ?? "";
		const made = element("div", {
			role: "row",
			"aria-rowindex": String(index + 2),
			"aria-selected": String(func === this.chosen),
		}, element("div", { role: "rowheader", title: `${func.name} ${note} ${aside}` },
			element("span", {}, func.name), element("small", {}, note.replace(tracer, "").trim()),
			element("small", { class: "tracer" }, tracer), element("small", { class: "aside" }, aside)),
		...this.columns.map(column => this.makeCell(row, column)));

		made.addEventListener("click", () => this.choose(func));
		return made;
	}
}
