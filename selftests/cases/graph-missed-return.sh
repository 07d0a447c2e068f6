# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# If a call returns while its function is out of the filter, the return is shown and counted as
# missed. The next call of that function is paired with its own return.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_hold fx_step'
{
	fx hold 7
	kill -STOP "$BASHPID"
	fx hold 8
} &
wait_until 20 in_sleep $!
put filter fx_step
fx release
wait_until 20 grep -q '^State:.T' "/proc/$!/status"
put filter 'fx_hold fx_step'
kill -CONT $!
wait_until 20 in_sleep $!
wake_sleeper

{
	hold_tree 7 | sed 's/fx_hold = 0x7/fx_hold: return missed/'
	hold_tree 8
} | assert_tree
assert_eq "$(kft_stat returns_missed)" 1
