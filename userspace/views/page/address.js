// SPDX-License-Identifier: GPL-2.0
// All that the page shows is kept in its address, as in #vfs_read&bar=12&call=7, so that any view
// can be linked to and Back undoes each step.
/* exported readAddress, addressWith, link, funcsNamed */

/**
 * @typedef {object} Address  A member that is not set is "".
 * @property {string} name  of the chosen function
 * @property {string} bar  the chosen bar of its histogram, as the highest bit of the durations
 * @property {string} call  the call whose tree is open
 * @property {string} weight  of the flame graph
 * @property {string} zoom
 */

/** @type {(keyof Address)[]} */
const PARAMETERS = ["bar", "call", "weight", "zoom"];

/** @returns {Address} */
function readAddress() {
	// This decodes what it can of a malformed address, where decodeURIComponent() would throw.
	const parts = new URLSearchParams(`name=${location.hash.slice(1).replaceAll("+", "%2B")}`);
	/** @param {string} key */
	const get = key => parts.get(key) ?? "";

	return { name: get("name"), bar: get("bar"), call: get("call"), weight: get("weight"), zoom: get("zoom") };
}

/** @param {Partial<Address>} changes */
function addressWith(changes) {
	const address = { ...readAddress(), ...changes };

	return [`#${encodeURIComponent(address.name)}`, ...PARAMETERS.filter(key => address[key])
		.map(key => `${key}=${encodeURIComponent(address[key])}`)].join("&");
}

/**
 * @param {Partial<Address>} changes
 * @param {string} text
 */
function link(changes, text) {
	return element("a", { href: addressWith(changes) }, text);
}

/**
 * Returns the function that has exactly this name. If there is none, it returns those that the name
 * means to kftrace's options: "f" stands for "f.isra.0" and for "f [module]" too.
 * @param {Func[]} funcs
 * @param {string} name
 */
function funcsNamed(funcs, name) {
	const exact = funcs.filter(func => func.name === name);

	return exact.length ? exact : funcs.filter(func =>
		func.name.startsWith(name) && /^([.#]| \[)/.test(func.name.slice(name.length)));
}
