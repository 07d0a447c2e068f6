// SPDX-License-Identifier: GPL-2.0
// Sets up the page. The chosen function is kept in the URL, so that Back goes to the one before.

const model = load();
const byAddress = new Map(model.funcs.map(func => [`#${encodeURIComponent(func.name)}`, func]));
const modules = new Set(model.funcs.filter(func => func.calls).map(func => func.module));
/** @type {Row[]} */
const called = model.funcs.filter(func => func.calls || func.total).map(func => {
	const { calls, total, self, mean, p50, p99, max } = func;

	return { func, note: modules.size > 1 && func.module || "", calls, total, self, mean, p50, p99, max };
});
/** @type {Column[]} */
const columns = model.timed ? ["calls", "total", "self", "mean", "p50", "p99", "max"] : ["calls"];
const profile = new Table("profile", "Function", columns, choose);
const callers = new Table("callers", "Called by", columns.slice(0, 2), choose);
const callees = new Table("callees", "Calls to", columns.slice(0, 2), choose);
const flame = new Flame(model.paths, choose);
const search = byId("search", HTMLInputElement);
const weight = byId("weight", HTMLSelectElement);
const locate = byId("locate", HTMLButtonElement);

/**
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
	byId(id, HTMLElement).textContent = text;
}

/** @param {Func} func */
function showHistogram({ octaves = [], firstOctave = 0 }) {
	const histogram = byId("histogram", HTMLElement), most = Math.max(...octaves);
	/** @param {number} i */
	const bound = i => durationText(firstOctave + i ? 2 ** (firstOctave + i) : 0);
	const bars = octaves.map((count, i) => {
		const title = `${bound(i)} to ${bound(i + 1)}: ${counted(count, "call")}`;
		const bar = element("div", { title });

		bar.style.height = count ? `max(2px, ${percentText(count, most)})` : "0";
		return bar;
	});

	histogram.hidden = !bars.length;
	histogram.replaceChildren(element("span", {}, bound(0)), ...bars,
		element("span", {}, `${bound(bars.length)} (calls by duration)`));
}

/** @param {Func} func */
function showFunc(func) {
	const uncalled = func.gap ? "stands for calls that were not recorded" : "seen only as a caller";
	const parts = [func.calls ? counted(func.calls, "call") : uncalled];

	if (func.module)
		parts.unshift(func.module);
	if (func.total !== undefined)
		parts.push(`${percentText(func.total, model.paths[0].within.time)} of the traced time`);
	setText("chosen", func.name);
	setText("facts", parts.join(" · "));
	showHistogram(func);
	callers.show(func.callers);
	callees.show(func.callees);
	profile.mark(func);
	flame.mark(func);
	locate.disabled = !flame.heaviestPath(func);
}

/** @param {Func} func */
function choose(func) {
	showFunc(func);
	location.hash = encodeURIComponent(func.name);
}

function showMatches() {
	const wanted = search.value.trim().toLowerCase();

	for (const func of model.funcs)
		func.match = wanted !== "" && func.name.toLowerCase().includes(wanted);
	const rows = called.filter(row => !wanted || row.func.match);
	const share = flame.highlight(wanted !== "");

	profile.show(rows);
	setText("matches", wanted && `${counted(rows.length, "function")}, ${share} of the ${flame.unit}`);
}

function showWeight() {
	flame.weighBy(weight.value === "time" ? "time" : "calls");
	showMatches();
	locate.disabled = !profile.chosen || !flame.heaviestPath(profile.chosen);
}

function showSummary() {
	const { calls, time } = model.paths[0].within;

	document.title = `${model.title} – kftrace`;
	setText("title", model.title);
	setText("summary", [
		counted(calls, "call"),
		counted(called.filter(row => row.calls).length, "function"),
		model.timed ? `${durationText(time)} ${model.only ?? "traced"}` : "counts only",
		...model.only ? [`all times count only time spent ${model.only}`] : [],
	].join(" · "));
	setText("caveat", `Incomplete: ${model.caveat}.`);
	byId("caveat", HTMLElement).hidden = !model.caveat;
	byId("details", HTMLElement).hidden = !calls;
}

function start() {
	showSummary();
	weight.value = model.timed ? "time" : "calls";
	weight.disabled = !model.timed;
	showWeight();

	const first = profile.rows.at(0)?.func;
	const followAddress = () => {
		const func = byAddress.get(location.hash) ?? first;

		if (func && func !== profile.chosen)
			showFunc(func);
	};

	followAddress();
	addEventListener("hashchange", followAddress);
	weight.addEventListener("change", showWeight);
	search.addEventListener("input", showMatches);
	search.addEventListener("keydown", event => {
		if (event.key === "Enter" && profile.rows.length) {
			choose(profile.rows[0].func);
			profile.grid.focus();
		}
	});
	byId("reset", HTMLElement).addEventListener("click", () => flame.reset());
	locate.addEventListener("click", () => {
		const path = profile.chosen && flame.heaviestPath(profile.chosen);

		if (path)
			flame.zoom([path]);
	});
	addEventListener("keydown", event => {
		if (event.target === search)
			return;
		if (event.key === "Escape")
			flame.reset();
		if (event.key === "/") {
			event.preventDefault();
			search.focus();
			search.select();
		}
	});
}

start();
