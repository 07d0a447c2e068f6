// SPDX-License-Identifier: GPL-2.0
// A sortable table of functions. Only the rows in sight are in the document.
/* exported Table */

const ROW_HEIGHT = 24;

/** @type {Record<Column, string[]>} */
const HEADINGS = {
	calls: ["Calls", "How often it was called"],
	total: ["Total", "Time in it and beneath it; recursion counts once"],
	self: ["Self", "Time in it, less that of the recorded calls beneath it"],
	mean: ["Mean", "The mean duration of a call"],
	p50: ["p50", "The median duration; within 0.8% above 256 calls"],
	p99: ["p99", "99% of calls took no longer; within 0.8% above 256 calls"],
	max: ["Max", "The longest call"],
};

class Table {
	/**
	 * @param {string} id
	 * @param {string} heading  of the column of names
	 * @param {Column[]} columns  the other columns
	 * @param {(func: Func) => void} choose
	 */
	constructor(id, heading, columns, choose) {
		this.grid = byId(id, HTMLElement);
		this.columns = columns;
		this.choose = choose;
		/** @type {Row[]} */
		this.rows = [];
		/** @type {Func | undefined} */
		this.chosen = undefined;
		/** @type {Map<Column, number>} the value at which a cell's bar is full */
		this.largest = new Map();
		/** @type {Column | "name"} */
		this.key = columns.includes("total") ? "total" : "calls";
		this.ascending = false;
		this.cursor = 0;
		this.heads = new Map([
			this.makeHead("name", [heading, "Sort by name"]),
			...columns.map(column => this.makeHead(column, HEADINGS[column])),
		]);
		this.body = element("div", { role: "rowgroup" });
		this.grid.append(element("div", { role: "row", class: "row head" }, ...this.heads.values()),
			this.body);
		this.grid.setAttribute("role", "grid");
		this.grid.tabIndex = 0;
		this.grid.addEventListener("scroll", () => this.draw());
		this.grid.addEventListener("keydown", event => this.onKey(event));
		new ResizeObserver(() => this.draw()).observe(this.grid);
	}

	/**
	 * @param {Column | "name"} key
	 * @param {string[]} words
	 * @returns {[Column | "name", HTMLElement]}
	 */
	makeHead(key, [text, title]) {
		const button = element("button", { title }, text);

		button.addEventListener("click", () => {
			this.ascending = key === this.key ? !this.ascending : key === "name";
			this.key = key;
			this.show(this.rows);
		});
		return [key, element("div", { role: "columnheader" }, button)];
	}

	/** @param {Row[]} rows */
	show(rows) {
		const { key } = this, sign = this.ascending ? 1 : -1;
		/** @type {(a: Row, b: Row) => number} */
		const byName = (a, b) => a.func.name < b.func.name ? -1 : 1;

		// A row with no value in this column comes last in both directions.
		this.rows = rows.sort(key === "name" ? (a, b) => sign * byName(a, b) : (a, b) =>
			Number(a[key] === undefined) - Number(b[key] === undefined) ||
			sign * ((a[key] ?? 0) - (b[key] ?? 0)) || byName(a, b));
		for (const column of this.columns.slice(0, 3))
			this.largest.set(column, rows.reduce((most, row) => Math.max(most, row[column] ?? 0), 0));
		for (const [name, head] of this.heads)
			head.setAttribute("aria-sort", name !== key ? "none" : sign > 0 ? "ascending" : "descending");
		this.grid.setAttribute("aria-rowcount", String(rows.length + 1));
		this.body.style.height = rows.length ? `${rows.length * ROW_HEIGHT}px` : "";
		this.grid.scrollTop = this.cursor = 0;
		this.draw();
	}

	/** @param {Func} func */
	mark(func) {
		const index = this.rows.findIndex(row => row.func === func);

		this.chosen = func;
		this.moveTo(index < 0 ? this.cursor : index);
	}

	/** @param {number} index */
	moveTo(index) {
		const { grid } = this;

		this.cursor = Math.max(0, Math.min(index, this.rows.length - 1));
		grid.scrollTop = Math.min(this.cursor * ROW_HEIGHT,
			Math.max(grid.scrollTop, (this.cursor + 2) * ROW_HEIGHT - grid.clientHeight));
		this.draw();
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const page = Math.floor(this.grid.clientHeight / ROW_HEIGHT) - 1;
		const step = {
			ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity,
		}[event.key];

		if (event.target !== this.grid || !this.rows.length)
			return;
		if (step !== undefined)
			this.moveTo(this.cursor + step);
		else if (event.key === "Enter")
			this.choose(this.rows[this.cursor].func);
		else
			return;
		event.preventDefault();
	}

	/**
	 * @param {Row} row
	 * @param {Column} column
	 */
	makeCell(row, column) {
		const value = row[column], largest = this.largest.get(column);

		if (value === undefined)
			return element("div", { role: "gridcell", title: "No return was recorded" }, "–");
		const cell = column === "calls" ?
			element("div", { role: "gridcell", title: countText(value) }, countText(value)) :
			element("div", { role: "gridcell", title: `${countText(value)} ns` }, durationText(value));

		if (largest) {
			cell.className = "share";
			cell.style.setProperty("--part", percentText(value, largest));
		}
		return cell;
	}

	/** @param {number} index */
	makeRow(index) {
		const row = this.rows[index], { func, note } = row;
		const made = element("div", {
			role: "row",
			id: `${this.grid.id}-${index}`,
			class: index === this.cursor ? "row cursor" : "row",
			"aria-rowindex": String(index + 2),
			"aria-selected": String(func === this.chosen),
		}, element("div", { role: "rowheader", title: `${func.name} ${note}` },
			element("span", {}, func.name), element("small", {}, note)),
		...this.columns.map(column => this.makeCell(row, column)));

		made.addEventListener("click", () => this.choose(func));
		return made;
	}

	draw() {
		const first = Math.floor(this.grid.scrollTop / ROW_HEIGHT);
		const count = Math.min(this.rows.length - first, Math.ceil(innerHeight / ROW_HEIGHT));

		this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
		this.body.replaceChildren(...Array.from({ length: count }, (_, i) => this.makeRow(first + i)));
		this.grid.setAttribute("aria-activedescendant", `${this.grid.id}-${this.cursor}`);
	}
}
