// SPDX-License-Identifier: GPL-2.0
// The flame graph, with callers on top and the heaviest callee on the left. Siblings too narrow
// to see are drawn as bundles, so the document's size follows the window's, not the recording's.
/* exported Flame */

const FRAME_HEIGHT = 19;
const NARROWEST = 3;
const BUNDLE_WIDTH = 24;
const NARROWEST_LABEL = 36;
const LABEL_MARGINS = 7;

/** @typedef {Path[]} Box  one path, or a bundle of neighbouring siblings */

/** @param {Func} func */
function hueOf(func) {
	const hash = [...func.name].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 1009, 0);

	return (func.module ? 14 : 186) + hash % 32;
}

class Flame {
	/**
	 * @param {Path[]} paths
	 * @param {(zoom: string, func: Func | null) => void} choose  is asked for a zoom and its function
	 */
	constructor(paths, choose) {
		this.paths = paths;
		this.choose = choose;
		this.view = byId("flame", HTMLElement);
		this.canvas = this.view.appendChild(element("div"));
		/** @type {"time" | "calls"} */
		this.unit = "calls";
		this.letterWidth = this.measureLetter();
		/** @type {Box} what fills the width */
		this.zoomed = [paths[0]];
		/** @type {Box} */
		this.cursor = this.zoomed;
		/** @type {Box[][]} by depth */
		this.rows = [];
		/** @type {Func | undefined} */
		this.chosen = undefined;
		// The height stays as the zoom changes, so that nothing moves under the pointer.
		this.view.style.height =
			`${FRAME_HEIGHT * (1 + paths.reduce((most, path) => Math.max(most, path.depth), 0))}px`;
		this.view.addEventListener("scroll", () => this.draw());
		this.view.addEventListener("keydown", event => this.onKey(event));
		this.view.addEventListener("mouseleave", () => this.describe(this.cursor));
		new ResizeObserver(() => this.arrange()).observe(this.view);
	}

	measureLetter() {
		const frame = this.canvas.appendChild(element("div", { class: "frame" }, "m".repeat(100)));

		return frame.getBoundingClientRect().width / 100;
	}

	/** @param {Box} box */
	weight(box) {
		return box.reduce((sum, path) => sum + path.within[this.unit], 0);
	}

	/** @param {"time" | "calls"} unit */
	weighBy(unit) {
		this.unit = unit;
		for (const path of this.paths) {
			let { start } = path;

			for (const child of path.children.sort((a, b) =>
				b.within[unit] - a.within[unit] || a.index - b.index)) {
				child.start = start;
				start += child.within[unit];
			}
		}
		this.zoom([this.paths[0]]);
	}

	/**
	 * Returns how an address names a zoom: by its path, and for a bundle by the number of paths too.
	 * @param {Box} box
	 */
	addressOf(box) {
		return box.length > 1 ? `${box[0].index}-${box.length}` : String(box[0].index || "");
	}

	/**
	 * Zooms as an address says. Returns false, and ends the zoom, if there is no such frame.
	 * @param {string} address
	 */
	zoomTo(address) {
		const [index, count = 1] = address.split("-").map(Number), path = this.paths[index];
		const siblings = path?.parent?.children ?? [], at = siblings.indexOf(path);
		const box = siblings.slice(at, at + count);
		const found = this.weight(box) > 0 && at + count <= siblings.length;

		if (address !== this.addressOf(this.zoomed))
			this.zoom(found ? box : [this.paths[0]]);
		return found || !address;
	}

	/** @param {Box} box */
	zoom(box) {
		this.zoomed = box;
		byId("reset", HTMLButtonElement).disabled = !box[0].parent;
		this.arrange();
		this.moveTo(this.rows[box[0].depth][0]);
	}

	/** @param {Func} func */
	heaviestPath(func) {
		return this.paths.filter(path => path.func === func && this.weight([path]))
			.sort((a, b) => this.weight([b]) - this.weight([a])).at(0);
	}

	/** @param {Func | undefined} func */
	mark(func) {
		this.chosen = func;
		this.draw();
	}

	/**
	 * Highlights the paths of the functions whose `match` is set.
	 * @param {boolean} searching
	 * @returns {string} the share that lies in or beneath a match
	 */
	highlight(searching) {
		/** @type {Map<Path, number>} */
		const covered = new Map();

		for (const path of [...this.paths].reverse()) {
			const weight = path.func?.match ? this.weight([path]) : covered.get(path) ?? 0;

			path.holdsMatch = weight > 0;
			if (weight && path.parent)
				covered.set(path.parent, weight + (covered.get(path.parent) ?? 0));
		}
		this.view.classList.toggle("searching", searching);
		this.draw();
		return percentText(covered.get(this.paths[0]) ?? 0, this.weight([this.paths[0]]));
	}

	/**
	 * @param {Path[]} siblings  heaviest first
	 * @param {number} scale  pixels for each unit of weight
	 */
	pack(siblings, scale) {
		/** @type {Box[]} */
		const boxes = [];
		let room = 0;

		for (const path of siblings) {
			const width = path.within[this.unit] * scale;

			if (!width)
				break;
			if (room <= 0) {
				boxes.push([]);
				room = width < NARROWEST ? BUNDLE_WIDTH : 0;
			}
			boxes[boxes.length - 1].push(path);
			room -= width;
		}
		return boxes;
	}

	arrange() {
		const scale = Math.max(this.view.clientWidth, 1) / (this.weight(this.zoomed) || 1);
		let row = this.zoomed.length > 1 ? this.pack(this.zoomed, scale) : [this.zoomed];

		this.rows = [];
		for (let path = this.zoomed[0].parent; path; path = path.parent)
			this.rows[path.depth] = [[path]];
		while (row.length) {
			this.rows.push(row);
			row = row.filter(box => box.length === 1 && this.weight(box) * scale >= NARROWEST)
				.flatMap(([path]) => this.pack(path.children, scale));
		}
		this.canvas.style.height = `${this.rows.length * FRAME_HEIGHT}px`;
		this.cursor = this.rows[this.cursor[0].depth]?.find(box => box.includes(this.cursor[0])) ??
			this.rows[0][0];
		this.draw();
	}

	/** @param {Box} box */
	name(box) {
		if (box.length > 1)
			return `${countText(box.length)} narrow frames`;
		return box[0].func?.name ?? (box[0].parent ? "frames that the page has no room for" : "all");
	}

	/**
	 * A name that does not fit loses its compiler suffix. After that the style cuts off its start.
	 * @param {Box} box
	 * @param {number} pixels
	 */
	label(box, pixels) {
		const name = this.name(box);

		return name.length * this.letterWidth + LABEL_MARGINS <= pixels ? name : baseName(name);
	}

	/** @param {Box} box */
	description(box) {
		const [path] = box, weight = this.weight(box);
		const parts = [
			`${this.unit === "time" ? durationText(weight) : counted(weight, "call")} in and beneath`,
			`${percentText(weight, this.weight([this.paths[0]]))} of all`,
		];

		if (box.length === 1 && path.func && path.calls) {
			parts.push(`${counted(path.calls, "call")} on this path`);
			if (path.func?.self !== undefined)
				parts.push(`self ${durationText(path.self)}`);
		}
		return `${this.name(box)}: ${parts.join(", ")}`;
	}

	/** @param {Box} box */
	describe(box) {
		byId("status", HTMLElement).textContent = this.description(box);
	}

	/** @param {Box} box */
	activate(box) {
		this.choose(this.addressOf(box), box.length > 1 ? null : box[0].func);
	}

	/** @param {Box} box */
	moveTo(box) {
		const { view } = this, top = box[0].depth * FRAME_HEIGHT;

		this.cursor = box;
		view.scrollTop = Math.min(top, Math.max(view.scrollTop, top + 3 * FRAME_HEIGHT - view.clientHeight));
		this.describe(box);
		this.draw();
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const [path] = this.cursor, row = this.rows[path.depth], index = row.indexOf(this.cursor);
		/** @type {Record<string, Box | undefined>} */
		const neighbours = {
			ArrowLeft: row[index - 1],
			ArrowRight: row[index + 1],
			ArrowUp: this.rows[path.depth - 1]?.find(([above]) => above === path.parent),
			ArrowDown: this.rows[path.depth + 1]?.find(([below]) => below.parent === path),
		};

		if (event.altKey)
			return;
		if (event.key === "Enter")
			this.activate(this.cursor);
		else if (event.key in neighbours)
			this.moveTo(neighbours[event.key] ?? this.cursor);
		else
			return;
		event.preventDefault();
	}

	/**
	 * @param {Box} box
	 * @param {number} whole  the weight that fills the width
	 * @param {number} pixels  that width
	 */
	makeFrame(box, whole, pixels) {
		const [path] = box, func = box.length > 1 ? null : path.func;
		const above = path.depth < this.zoomed[0].depth;
		const width = above || !whole ? 1 : this.weight(box) / whole;
		// A frame that is drawn without its callees is highlighted if any of them matches.
		const closed = box.length > 1 || width * pixels < NARROWEST;
		const frame = element("div", { class: "frame", title: this.description(box) });

		if (width * pixels >= NARROWEST_LABEL)
			frame.append(element("bdi", {}, this.label(box, width * pixels)));
		frame.style.top = `${path.depth * FRAME_HEIGHT}px`;
		frame.style.left = `${above ? 0 : 100 * (path.start - this.zoomed[0].start) / (whole || 1)}%`;
		frame.style.width = `${100 * width}%`;
		if (func)
			frame.style.setProperty("--hue", String(hueOf(func)));
		frame.classList.toggle("plain", !func || !!func.gap);
		frame.classList.toggle("above", above);
		frame.classList.toggle("match", closed ? box.some(one => one.holdsMatch) : !!func?.match);
		frame.classList.toggle("chosen", func === this.chosen);
		frame.classList.toggle("cursor", box === this.cursor);
		frame.addEventListener("click", () => this.activate(box));
		frame.addEventListener("mousemove", () => this.describe(box));
		return frame;
	}

	draw() {
		const { scrollTop, clientWidth, clientHeight } = this.view, whole = this.weight(this.zoomed);
		const frames = document.createDocumentFragment();

		for (const box of this.rows.slice(Math.floor(scrollTop / FRAME_HEIGHT),
			Math.ceil((scrollTop + clientHeight) / FRAME_HEIGHT)).flat())
			frames.append(this.makeFrame(box, whole, clientWidth));
		this.canvas.replaceChildren(frames);
	}
}
