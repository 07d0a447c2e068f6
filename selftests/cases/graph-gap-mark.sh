# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# If the entry of a call's caller is missing, both the trace file and "kftrace dump" show that call
# under a [gap] line.
# kernels: 6.12 6.1
. "$(dirname "$0")/../fixtures/graph.sh"

# dumped TID: prints that task's graph as the helper tree does, but from "kftrace dump".
dumped() {
	kftrace dump --raw -P "$1" |
		sed -nE '/lost about here/d; /^ *[0-9]+\) /{ s/^[^|]*\|[^|]*\|  //; s/, [^)]*\)/)/; p }'
}

graph_fixture 'fx_hold fx_step fx_leaf'
pin 0
start_sleeper hold 7
clear_trace
wake_sleeper
cat >cleared <<'END'
[gap] { /* the callers of these were not recorded */
  fx_step(0x2); /* = 0x2 */
} /* [gap] */
} /* fx_hold = 0x7 */
END
assert_tree $! <cleared
assert_eq "$(dumped $!)" "$(<cleared) /* entry not recorded */" 'a trace that begins in a call'

# The return of fx_hold(7) and the entry of fx_hold(8) happen on CPU 1, whose ring is full.
put options/overwrite 0
put buffer_size_kb 16
pin 1
fx leaf 1000
hold_twice_across_cpus
assert_tree $! <<'END'
fx_hold(0x7) {
  fx_step(0x1); /* = 0x1 */
} /* fx_hold: cut off by a gap */
[gap] { /* the callers of these were not recorded */
  fx_step(0x2); /* = 0x2 */
} /* [gap] */
} /* fx_hold = 0x8 */
END
assert_eq "$(dumped $!)" "$(sed 's/cut off by a gap/return missed/' wanted) /* entry not recorded */"

kftrace dump -o gap.kft
assert_eq "$(kftrace graph --json --static "$MODULES/fixture.ko" -i gap.kft |
	jq -r 'select(.callee == "fx_step" and .calls > 0) | "\(.caller) \(.calls) \(.ways[])"' |
	LC_ALL=C sort)" $'[gap] 1 gap\nfx_hold 1 call' 'edges with --static'

# Losses on CPU 1 do not affect the graph of a task that stays on CPU 0.
start_sleeper hold 9
wake_sleeper
assert_eq "$(dumped $!)" "$(hold_tree 9)" 'a task that stayed on its CPU'
