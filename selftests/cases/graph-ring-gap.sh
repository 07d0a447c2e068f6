# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When a gap swallows one call's return and the next call's entry, the entry
# before it is not paired with the return after it.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_hold fx_leaf'
put options/overwrite 0
put buffer_size_kb 16
pin 1
fx leaf 1000
before=$(kft_stat lost_full)
assert_ge "$before" 1 'losses on CPU 1'

# The task visits the CPU whose ring is full for just those two events.
hold_twice_across_cpus

assert_tree $! <<'END'
fx_hold(0x7) {
} /* fx_hold: return missed */
} /* fx_hold = 0x8 */
END
assert_eq "$(kft_stat lost_full)" $((before + 2))
assert_match "$(events)" "^CPU:1 \[LOST $((before + 2)) EVENTS\] \(full\)$"
