# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace gives graphs without its stub, and starts to wrap calls once that is loaded. It can be
# unloaded while tasks sleep in wrapped calls. The stub has to stay until the last of those has
# returned, whether or not kftrace has been loaded again.
# needs: wrap
. "$(dirname "$0")/../fixtures/graph.sh"

start_graph() {
	load_fixture kftrace
	put options/stack 0
	put options/graph 1
	put filter 'fx_[abc] fx_hold fx_step sleepers_doze'
}

# check_chain WRAPPING HOOKS
check_chain() {
	clear_trace
	fx chain 1
	chain_tree 1 | assert_tree
	assert_eq "$(kft_stat wrapping), $(hooks)" "$1, $2"
}

# The write fails if a thread's call has returned a wrong value, and so does "fx hold".
doze() {
	echo "$1" >/sys/module/sleepers/parameters/asleep
}

load_fixture fixture
load_fixture sleepers threads=3
echo 1 >/sys/module/sleepers/parameters/fork
start_graph
check_chain 0 '0 3'
load_fixture kftrace_stub
check_chain 1 '3 0'
assert_refused 'in use' rmmod kftrace_stub

# Nothing wakes the tasks, so an rmmod that waited for them would never end.
clear_trace
start_sleeper hold 7
doze 1
assert_hooks 5 0
rmmod kftrace
in_sleep $!
assert_refused 'in use' rmmod kftrace_stub
wake_sleeper
assert_refused 'in use' rmmod kftrace_stub
doze 0
rmmod kftrace_stub

load_fixture kftrace_stub
start_graph
doze 1
assert_hooks 3 0
rmmod kftrace
start_graph
start_sleeper hold 8
doze 0
wake_sleeper
hold_tree 8 | assert_tree
assert_hooks 3 0
assert_nothing_missed
rmmod kftrace kftrace_stub

# A task that exits inside wrapped calls does not keep the stub.
load_fixture kftrace_stub
start_graph
put filter 'fx_doomed fx_quit'
put max_calls 1
fx exit 1
wait_until 20 calls_done_is 1
assert_hooks 2 0
rmmod kftrace kftrace_stub

# Nor does one that is still a zombie when tracing ends. Its parent, sleep, never reaps it.
load_fixture kftrace_stub
start_graph
put filter 'do_exit do_group_exit do_task_dead *sched_process_exit* exit_*'
(sh -c 'until [ -e go ]; do :; done' & echo $! >child; exec sleep 1000) &
wait_until 20 is_asleep $! sleep
: >go
wait_until 20 grep -q ') Z ' "/proc/$(<child)/stat"
assert_ge "$(kft_stat calls_wrapped)" 3
rmmod kftrace kftrace_stub
kill $!
