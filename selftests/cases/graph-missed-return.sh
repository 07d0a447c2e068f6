# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A call keeps its return when its function leaves the filter. If all tracing ends while the call is
# open, the return is counted as missed, and does not reach a later graph. The next call of that
# function is paired with its own return.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_hold fx_step'
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	clear_trace
	start_sleeper hold 6
	put filter fx_step
	wake_sleeper
	hold_tree 6 | assert_tree
	assert_hooks 3 0
	assert_nothing_missed

	put filter 'fx_hold fx_step'
	clear_trace
	rm -f second
	{
		fx hold 7
		: >second
		fx hold 8
	} &
	wait_until 20 in_sleep $!
	put filter ''
	put filter fx_hold
	fx release
	wait_until 20 second_sleep $!
	wake_sleeper
	assert_tree <<'END'
fx_hold(0x7) {
  fx_step(0x1); /* = 0x1 */
} /* fx_hold: return missed */
fx_hold(0x8); /* = 0x8 */
END
	assert_hooks 3 0
	assert_eq "$(kft_stat returns_missed)" 1
	put filter 'fx_hold fx_step'
done
