# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# max_calls records that many outermost calls, each with all the calls inside it. The statistic
# calls_done counts such a call only when it has returned.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_a fx_b fx_c fx_hold fx_step'
put max_calls 2
for x in 1 2 3; do
	fx chain "$x"
done
{ chain_tree 1 && chain_tree 2; } | assert_tree
assert_eq "$(kft_stat calls_done)" 2

clear_trace
put max_calls 1
start_sleeper hold 7
fx chain 4
assert_eq "$(kft_stat calls_done)" 0 'while the call sleeps'
wake_sleeper
assert_eq "$(kft_stat calls_done)" 1
hold_tree 7 | assert_tree

clear_trace
put max_calls 0
fx chain 5
chain_tree 5 | assert_tree
assert_nothing_missed
