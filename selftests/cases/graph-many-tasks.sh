# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The trace file keeps track of the open calls of up to 4,096 tasks. With more, it closes the calls
# of the task that has been quiet the longest, and does not show that task's later calls beneath
# them.
# kernels: 6.12
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture fx_step 'fx_hold fx_doomed'
put max_calls 5000
start_sleeper hold 7
for ((i = 0; i < 4096; i++)); do
	fx exit 1
done
wait_until 60 calls_done_is 4096
wake_sleeper
assert_nothing_missed
assert_tree $! <<'END'
fx_hold(0x7) {
  fx_step(0x1); /* = 0x1 */
} /* fx_hold: too many tasks to follow */
[gap] { /* the callers of these were not recorded */
  fx_step(0x2); /* = 0x2 */
} /* [gap] */
} /* fx_hold = 0x7 */
END
assert_eq "$(grep -c '} /\* fx_doomed: ' "$KFT/trace")" 4096 'calls closed'
