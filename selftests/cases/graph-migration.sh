# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A root's graph follows its task through a sleep and onto another CPU. It includes no call of the
# tasks that run meanwhile.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture fx_step fx_hold
pin 0
start_sleeper hold 7
fx tail 1
sleep 0.2
taskset -pc 1 $! >/dev/null
wake_sleeper
hold_tree 7 | assert_tree
assert_eq "$(events | awk '{ printf "%s", $1 }')" '0)0)1)1)' CPUs
assert_ge "$(duration_ns 'fx_hold =')" 200000000

put options/graph 0
clear_trace
start_sleeper hold 8
fx tail 1
taskset -pc 1 $! >/dev/null
wake_sleeper
assert_eq "$(first_arguments)" '0x8 0x1 0x2'
assert_nothing_missed
