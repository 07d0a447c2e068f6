# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Calls that are nested too deeply for the kernel's shadow stack are still recorded, with their
# nesting labelled as inferred. The calls around them keep their real returns.
# needs: shadow-stack
. "$(dirname "$0")/../fixtures/graph.sh"

# This many calls fit on the shadow stack, without and with values to fetch at return. Fewer fit on
# arm64, where the kernel also keeps each call's frame pointer there.
room=40 room_with_values=21
! kernel_has arm64 || room=36 room_with_values=20

graph_fixture fx_recurse fx_recurse
for depth in 3 $((room - 1)) "$room" $((room + 1)) 63 1; do
	clear_trace
	fx recurse "$depth"
	awk -v top="$depth" -v room="$room" 'function hooked(n) { return top - n < room }
	BEGIN {
		for (n = top; n; n--)
			printf "%*sfx_recurse(0x%x) {%s\n", 2 * (top - n), "", n,
			       hooked(n) ? "" : " /* inferred */"
		printf "%*sfx_recurse(0x0); /* %s */\n", 2 * top, "", hooked(0) ? "= 0x0" : "inferred"
		for (n = 1; n <= top; n++)
			printf "%*s} /* fx_recurse%s */\n", 2 * (top - n), "",
			       hooked(n) ? sprintf(" = 0x%x", n) : ": inferred"
	}' | assert_tree
	assert_nothing_missed
done

# The module tracks 63 open calls for a task. Deeper calls are recorded, but not nested any further.
clear_trace
fx recurse 150
assert_eq "$(tree | grep -oE 'fx_recurse\(\w+' | cut -d '(' -f 2)" "$(printf '0x%x\n' {150..0})"
assert_eq "$(tree | grep -oE '= \w+')" "$(seq $((151 - room)) 150 | xargs printf '= 0x%x\n')"
assert_nothing_missed

# shellcheck disable=SC2016 # the module reads $retval
put filter 'fx_recurse { return result=$retval:u32 }'
clear_trace
fx recurse 50
assert_eq "$(tree | grep -c ' result=')" "$room_with_values" 'calls with values at return'
assert_nothing_missed
