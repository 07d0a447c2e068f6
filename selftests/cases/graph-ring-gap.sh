# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When one call's return and the next call's entry are both lost, the first call's entry is not
# paired with the second call's return.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_hold fx_leaf'
put options/overwrite 0
put buffer_size_kb 16
pin 1
fx leaf 1000
before=$(kft_stat lost_full)
assert_ge "$before" 1 'losses on CPU 1'

# The task runs on the CPU whose ring is full for just those two events.
hold_twice_across_cpus

assert_tree $! <<'END'
fx_hold(0x7) {
} /* fx_hold: return missed */
} /* fx_hold = 0x8 */
END
assert_eq "$(kft_stat lost_full)" $((before + 2))
assert_match "$(events)" "^CPU:1 \[LOST $((before + 2)) EVENTS\] \(full\)$"
