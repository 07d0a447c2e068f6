# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each level of a recursion is paired with its own return. That also holds beyond the 63 open calls
# that the module tracks for a task, and the 128 that the trace file tracks.
# needs: return-pool
# kernels: 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture fx_recurse fx_recurse
for depth in 3 62 63 64 150 1; do
	clear_trace
	fx recurse "$depth"
	awk -v top="$depth" 'BEGIN {
		for (n = top; n; n--)
			printf "%*sfx_recurse(0x%x) {\n", 2 * (top - n), "", n
		printf "%*sfx_recurse(0x0); /* = 0x0 */\n", 2 * top, ""
		for (n = 1; n <= top; n++)
			printf "%*s} /* fx_recurse = 0x%x */\n", 2 * (top - n), "", n
	}' | assert_tree
	assert_nothing_missed
done
