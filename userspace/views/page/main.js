// SPDX-License-Identifier: GPL-2.0
// Sets up the page, and makes it show what its address says.

const SUGGESTIONS = 8;

const model = load();
const modules = new Set(model.funcs.filter(func => func.calls).map(func => func.module));
/** @param {string} [text] */
const wordsOf = text => text?.trim().split(/ +/) ?? [];
const counters = wordsOf(model.counters);
const allRows = model.funcs.map(rowOf);
// These are the rows of "profile". A search finds the other functions too.
const called = allRows.filter(({ func }) => func.calls || func.total);
// A narrow window would hide the last column, and in a hang that is the one that matters.
const columns = new Set([...model.columns.slice(0, 3), ...model.open ? ["open"] : [], ...model.columns]);
const profile = new Table("profile", "Function", [...columns, ...counters], choose);
const details = new Details(model, choose);
const tree = new Tree(model);
const flame = new Flame(model.paths, (zoom, func) => go(func ? { ...addressOf(func), zoom } : { zoom }));
const search = byId("search", HTMLInputElement);
const weight = byId("weight", HTMLSelectElement);
const locate = byId("locate", HTMLButtonElement);
/** @type {Func | undefined} the one that is chosen if the address names none */
let firstFunc;
/** @type {Line | undefined} */
let openCall;
/** @type {string | undefined} */
let shownAddress;
// The id of the link that opened the call, which gets the focus back.
let openerId = "";

/**
 * @param {Func} func
 * @returns {Row}
 */
function rowOf(func) {
	const aside = modules.size > 1 && func.module || "", cells = wordsOf(func.counters);

	if (!func.calls && !func.total)
		return { func, note: "only a caller", aside, values: {} };
	return {
		func, aside,
		note: wordsOf(func.notes).join(" "),
		values: Object.fromEntries([
			...model.columns.map(column => [column, Reflect.get(func, column)]),
			...counters.map((name, i) =>
				[name, /\d/.test(cells[i]) ? Number(cells[i].replace(">=", "")) : undefined]),
		]),
		texts: Object.fromEntries(counters.map((name, i) => [name, cells[i].replace(/^-$/, "–")])),
	};
}

/** @param {Func} func */
function addressOf(func) {
	return { name: func.name, bar: "", call: "" };
}

/** @param {Partial<Address>} changes */
function go(changes) {
	const address = addressWith(changes);

	if (address !== addressWith({}))
		location.hash = address;
	followAddress();
}

/** @param {Func} func */
function choose(func) {
	go(addressOf(func));
}

/**
 * @param {string} id
 * @param {(Node | string)[]} parts
 */
function warn(id, parts) {
	byId(id, HTMLElement).replaceChildren(...parts);
	byId(id, HTMLElement).hidden = !parts.length;
}

/**
 * Returns the one function that a link means. If that is not just as it says, it adds a notice.
 * @param {string} name
 * @param {(Node | string)[]} notices
 */
function funcOfLink(name, notices) {
	const named = funcsNamed(model.funcs, name), quoted = element("bdi", {}, `'${name}'`);
	const like = model.funcs.filter(func => func.name.toLowerCase().includes(baseName(name).toLowerCase()));
	/** @param {Func[]} funcs */
	const links = funcs => funcs.slice(0, SUGGESTIONS).flatMap((func, i) =>
		[i ? ", " : " ", link(addressOf(func), func.name)]).concat(funcs.length > SUGGESTIONS ? "… " : ". ");

	if (named[0]?.name === name)
		return named[0];
	if (named.length === 1) {
		notices.push("The page has no function ", quoted, ` itself. This is ${named[0].name}${
			named[0].name.includes(".part.") ? ", a piece that only some of its calls run" : ""}. `);
		return named[0];
	}
	if (named.length)
		notices.push(quoted, ` means ${named.length} functions. Choose one:`, ...links(named));
	else
		notices.push("The page has no function ", quoted, like.length ? ". Similar:" : "", ...links(like));
	return undefined;
}

/** @param {Line | undefined} call */
function showCall(call) {
	const focused = document.activeElement?.id ?? "", before = openCall;

	openCall = call;
	byId("main", HTMLElement).classList.toggle("on-call", !!call);
	if (call)
		tree.show(call);
	if (call && !before)
		openerId = focused;
	if (call === before)
		return focused;
	return call ? "tree" : focused === "search" ? focused : openerId;
}

function followAddress() {
	if (location.hash === shownAddress)
		return;
	shownAddress = location.hash;
	/** @type {(Node | string)[]} */
	const notices = [];
	const address = readAddress(), call = model.calls.get(address.call);
	const func = address.name ? funcOfLink(address.name, notices) : call?.func ?? firstFunc;
	const hasBar = address.bar !== "" && !!func?.octaves?.[Number(address.bar) - (func.firstOctave ?? 0)];
	const unit = model.timed && address.weight !== "calls" ? "time" : "calls";
	const focused = showCall(call);

	if (unit !== flame.unit) {
		weight.value = unit;
		flame.weighBy(unit);
		showShare();
	}
	if (!flame.zoomTo(address.zoom))
		notices.push("The flame graph has no frame such as the link zooms to. ");
	if (address.bar && func && !hasBar)
		notices.push("The histogram has no such bar as the link names, so the calls of all are listed. ");
	if (address.call && !call)
		notices.push("The page does not have the call that the link names. ");
	warn("notice", notices);
	showLongestOpen();
	byId("details", HTMLElement).hidden = !func;
	if (func)
		details.show(func, hasBar ? Number(address.bar) : undefined, call);
	profile.mark(func);
	flame.mark(func);
	locate.disabled = !func || !flame.heaviestPath(func);
	// Links are made anew, since each holds the whole address.
	document.getElementById(focused)?.focus();
}

function showShare() {
	const searching = search.value.trim() !== "", share = flame.highlight(searching);

	byId("matches", HTMLElement).textContent =
		searching ? `${counted(profile.list.rows.length, "function")}, ${share} of the ${flame.unit}` : "";
}

function showMatches() {
	const typed = search.value.trim(), wanted = typed.toLowerCase();

	for (const func of model.funcs)
		func.match = wanted !== "" && func.name.toLowerCase().includes(wanted);
	const rows = wanted ? allRows.filter(row => row.func.match) : called;
	const funcs = wanted ? rows.map(row => row.func) : [];
	const spelt = funcs.find(func => func.name.toLowerCase().startsWith(wanted))?.name.slice(0, typed.length);
	const named = funcsNamed(funcs, typed);

	profile.show(rows, named.length ? named : funcsNamed(funcs, spelt ?? typed));
	explainNotes("row-notes", rows);
	showShare();
}

/** @param {KeyboardEvent} event */
function onSearchKey(event) {
	if (event.isComposing || event.key === "Home" || event.key === "End")
		return;
	if (event.key === "Escape") {
		search.value = "";
		showMatches();
		profile.mark(profile.chosen);
	} else {
		profile.onKey(event);
		if (event.key === "Enter" && profile.list.rows.length)
			profile.grid.focus();
	}
}

function showLongestOpen() {
	const { open } = model, func = model.funcs.find(one => one.name === open?.name);
	const id = func?.groups?.find(([kind]) => kind === STILL_OPEN)?.[4];

	warn("open", !open ? [] : [
		element("bdi", {}, open.longest), ". ",
		...id ? [link({ name: open.name, bar: "", call: String(id) }, "Show its tree"), ". "] : [],
		model.timed ? "The flame graph has only the time of calls that returned. " : "",
		"For all open calls: ", command("report", "--open", "-i", model.file),
	]);
}

function showSummary() {
	const { calls, time } = model.paths[0].within, { files, morePaths, moreEdges } = model;

	document.title = `${model.title} – kftrace`;
	byId("title", HTMLElement).textContent = model.title;
	byId("summary", HTMLElement).textContent = [
		counted(calls, "call"),
		counted(called.filter(row => row.func.calls).length, "function"),
		model.open?.inAll ?? (model.timed ? `${durationText(time)} ${model.only ?? "traced"}` : "counts only"),
		...model.only ? [`all times count only time spent ${model.only}`] : [],
	].join(" · ");
	warn("caveat", model.caveat ? [`Incomplete: ${model.caveat}.`] : []);
	warn("left-out", [
		...morePaths ? [`The flame graph lacks its ${counted(morePaths, "narrowest path")}. For all: `,
			command("export", "--format", "folded", ...files), ". "] : [],
		...moreEdges ? [`Callers and callees lack their ${counted(moreEdges, "lightest pair")}. For all: `,
			command("graph", "-i", model.file)] : [],
	]);
}

function start() {
	showSummary();
	weight.value = model.timed ? "time" : "calls";
	weight.disabled = !model.timed;
	flame.weighBy(model.timed ? "time" : "calls");
	showMatches();
	firstFunc = profile.list.current()?.func;
	followAddress();
	addEventListener("hashchange", followAddress);
	weight.addEventListener("change", () => go({ weight: weight.value === "calls" ? "calls" : "", zoom: "" }));
	search.addEventListener("input", () => {
		go({ call: "" });
		showMatches();
	});
	search.addEventListener("keydown", onSearchKey);
	for (const type of ["focus", "blur"])
		search.addEventListener(type, () => profile.grid.classList.toggle("steered", type === "focus"));
	byId("reset", HTMLElement).addEventListener("click", () => go({ zoom: "" }));
	byId("close", HTMLElement).addEventListener("click", () => go({ call: "" }));
	locate.addEventListener("click", () => {
		const path = profile.chosen && flame.heaviestPath(profile.chosen);

		if (path)
			go({ call: "", zoom: flame.addressOf([path]) });
	});
	addEventListener("keydown", event => {
		if (event.key === "Escape")
			go(openCall ? { call: "" } : { zoom: "" });
		if (event.key === "/" && event.target !== search) {
			event.preventDefault();
			search.focus();
			search.select();
		}
	});
}

start();
