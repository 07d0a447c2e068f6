// SPDX-License-Identifier: GPL-2.0
// A list of rows with a cursor. Only the rows in sight are in the document.
/* exported List */

const ROW_HEIGHT = 24;

/** @template Item */
class List {
	/**
	 * @param {string} id
	 * @param {number} headRows  how many rows stay at the top
	 * @param {(item: Item, index: number) => HTMLElement} makeRow
	 */
	constructor(id, headRows, makeRow) {
		this.view = byId(id, HTMLElement);
		this.headRows = headRows;
		this.makeRow = makeRow;
		/** @type {Item[]} */
		this.rows = [];
		this.cursor = 0;
		this.body = this.view.appendChild(element("div", { class: "rows" }));
		this.view.tabIndex = 0;
		this.view.addEventListener("scroll", () => this.draw());
		new ResizeObserver(() => this.draw()).observe(this.view);
	}

	/**
	 * @param {Item[]} rows
	 * @param {number} cursor
	 */
	show(rows, cursor) {
		this.rows = rows;
		this.body.style.height = rows.length ? `${rows.length * ROW_HEIGHT}px` : "";
		this.body.style.paddingTop = "0";
		this.moveTo(cursor);
	}

	/** @returns {Item | undefined} */
	current() {
		return this.rows[this.cursor];
	}

	/** @param {number} index */
	moveTo(index) {
		const { view } = this;

		this.cursor = Math.max(0, Math.min(index, this.rows.length - 1));
		view.scrollTop = Math.min(this.cursor * ROW_HEIGHT,
			Math.max(view.scrollTop, (this.cursor + 1 + this.headRows) * ROW_HEIGHT - view.clientHeight));
		this.draw();
	}

	/**
	 * Moves the cursor, and returns true, if the key is one that does so.
	 * @param {KeyboardEvent} event
	 */
	steer(event) {
		const page = Math.floor(this.view.clientHeight / ROW_HEIGHT) - this.headRows;
		const step = {
			ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity,
		}[event.key];

		if (step === undefined || event.altKey)
			return false;
		this.moveTo(this.cursor + step);
		event.preventDefault();
		return true;
	}

	draw() {
		const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);

		this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
		this.body.replaceChildren(...this.rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT))
			.map((item, i) => {
				const row = this.makeRow(item, first + i);

				row.id = `${this.view.id}-${first + i}`;
				row.classList.add("row");
				row.classList.toggle("cursor", first + i === this.cursor);
				return row;
			}));
		this.view.setAttribute("aria-activedescendant", `${this.view.id}-${this.cursor}`);
	}
}
