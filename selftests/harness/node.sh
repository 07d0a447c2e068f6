# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Installs the npm packages of selftests/browser. Source common.sh and apt.sh first.

npm_install() {
	cp "$SELFTESTS"/browser/package{,-lock}.json .
	npm ci --include=dev --ignore-scripts --no-audit --no-fund
}

# Installs the packages into the cache, and exports their directory as NPM_DIR.
node_prepare() {
	command -v node >/dev/null || need nodejs
	command -v npm >/dev/null || need npm
	NPM_DIR=$CACHE/npm/$(digest "$(cat "$SELFTESTS"/browser/package{,-lock}.json)")
	export NPM_DIR
	cached "$NPM_DIR" "installing the npm packages of selftests/browser" npm_install
}
