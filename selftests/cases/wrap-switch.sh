# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# options/wrap chooses how the next calls are hooked. A call that is open meanwhile keeps its own
# hook, and so its return.
# needs: wrap
# kernels: newest 6.1 arm64-newest
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_hold fx_step'
assert_eq "$(kft_stat wrapping)" 1
for wrap in 0 1; do
	clear_trace
	start_sleeper hold 7
	put options/wrap "$wrap"
	assert_eq "$(kft_stat wrapping)" "$wrap"
	wake_sleeper
	hold_tree 7 | assert_tree
	# Only fx_step(2) was called after the switch.
	assert_eq "$(hooks)" "$((2 - wrap)) $((1 + wrap))" "switched to $wrap"
	assert_nothing_missed
done

# A stack does not show the stub, even that of a call from before wrapping was turned off.
put options/stack 1
start_sleeper hold 7
put options/wrap 0
clear_trace
wake_sleeper
assert_match "$(frames)" '^fx_step fx_hold fx_do_hold fx_job_run '
