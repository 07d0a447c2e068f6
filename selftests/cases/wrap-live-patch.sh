# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A live patch of a traced function takes effect, whether it is applied before or after kftrace, and
# the function is still traced. A task that sleeps in another wrapped call does not hold the patch
# up. Calls are wrapped again when the patch has gone.
# needs: livepatch wrap
. "$(dirname "$0")/../fixtures/graph.sh"

PATCH=/sys/kernel/livepatch/live_patch

apply_patch() {
	load_fixture live_patch
	wait_until 60 grep -qx 0 "$PATCH/transition"
}

remove_patch() {
	[[ -d $PATCH ]] || return 0
	echo 0 >"$PATCH/enabled"
	wait_until 60 rmmod live_patch 2>/dev/null
}

check_patched() {
	clear_trace
	fx chain 1
	assert_tree $$ <<'END'
fx_a(0x1) {
  fx_b(0x1); /* = 0x1001 */
} /* fx_a = 0x1002 */
END
	assert_hooks 1 1 "$1"
	assert_nothing_missed
}

check_unpatched() {
	clear_trace
	fx chain 1
	chain_tree 1 | assert_tree
	assert_hooks 3 0
}

trap remove_patch EXIT
graph_fixture ''
apply_patch
put filter 'fx_[abc] fx_hold'
check_patched 'the patch first'
remove_patch
check_unpatched

# The kernel patches a sleeping task only if it can trust its unwinder on that task's stack. Failing
# that, it wakes the task with a signal.
start_sleeper hold 7
assert_hooks 4 0
apply_patch
in_sleep $!
check_patched 'the patch last'
wake_sleeper
remove_patch
check_unpatched
