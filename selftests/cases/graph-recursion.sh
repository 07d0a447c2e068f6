# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each level of a recursion has its own return and duration. That also holds beyond the 63 open
# calls that the module tracks for a task, and the 128 that the trace file tracks.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture fx_recurse fx_recurse
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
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
		assert_eq "$(events | grep -cE '[0-9] us +\|.*= 0x')" $((depth + 1)) durations
		assert_nothing_missed
		# How many of these frames fit in the allowance depends on the compiler.
		wrapped=$(kft_stat calls_wrapped)
		assert_hooks "$wrapped" $((depth + 1 - wrapped))
		assert_ge "$wrapped" $((wrap * (depth < 20 ? depth + 1 : 20)))
		assert_le "$wrapped" 63
	done
done

# Only three nested calls that fetch at their return are wrapped, but all have their values.
# shellcheck disable=SC2016 # the module reads $retval
put roots 'fx_recurse { return result=$retval:u32 }'
clear_trace
fx recurse 100
assert_eq "$(events | grep -oE ' result=[0-9]+' | xargs)" "$(seq -f result=%g -s ' ' 0 100)"
assert_hooks 3 98
assert_nothing_missed
