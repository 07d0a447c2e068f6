# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tracing can be stopped, the filter cleared and kftrace unloaded while tasks sleep in calls whose
# returns are hooked. The tasks return safely, and a later trace shows nothing of those calls.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

cat >unfinished <<'END'
fx_hold(0x7) {
  fx_step(0x1); /* = 0x1 */
} /* fx_hold: no return recorded */
END

graph_fixture fx_step fx_hold
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	clear_trace
	start_sleeper hold 7
	put tracing_on 0
	wake_sleeper
	assert_tree <unfinished
	put tracing_on 1

	clear_trace
	start_sleeper hold 7
	put filter ''
	assert_eq "$(ftrace_sites)" 0 'sites attached'
	assert_eq "$(kft_stat returns_missed)" 1
	put filter fx_step
	wake_sleeper
	assert_tree <unfinished

	start_sleeper hold 7
	first=$!
	start_sleeper hold 8
	rmmod kftrace
	assert_eq "$(ftrace_sites)" 0 'sites attached'
	load_kftrace
	put options/wrap "$wrap"
	put options/graph 1
	put roots fx_hold
	put filter fx_step
	wake_sleeper
	wait "$first"
	assert_eq "$(events)" '' 'calls from before the load'
	start_sleeper hold 9
	wake_sleeper
	hold_tree 9 | assert_tree
	assert_hooks 3 0
	assert_nothing_missed
done
