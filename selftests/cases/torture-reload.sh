# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace can be loaded and unloaded again and again, with various settings, while every context
# makes traced calls and a task sleeps in one.
# kernels: newest
# timeout: 3600
# extended: yes
. "$(dirname "$0")/../fixtures/torture.sh"

# The graph is the first setting, so that even the shortest run includes it.
settings=('options/graph 1' 'roots fx_job_run' 'tasks comm *' "tasks pid $$" 'options/stack 0'
	'triggers oops' 'triggers slow:fx_sleep>1000s' 'triggers call:fx_a' 'options/wrap 0'
	$'filter fx_leaf fx_hold fx_sleep { x=$arg1 return r=$retval }')

has_events() {
	(($(kft_stat events) > 0))
}

load_torture_fixtures
pin 1
start_interrupts
while :; do fx leaf 100; sleep 0.02; done &
while :; do fx hold 1; done &
pin 0

cycles=$(short_or_long 3 200)
for ((cycle = 0; cycle < cycles; cycle++)); do
	load_kftrace buffer_size_kb=64 filter=fx_leaf,fx_hold,fx_sleep,fx_job_run
	for setting in "${settings[cycle % 2 * 4]}" "${settings[RANDOM % ${#settings[@]}]}"; do
		put "${setting%% *}" "${setting#* }"
	done
	# The sleeping task returns from a call that the previous load of kftrace hooked, and makes
	# a new one.
	clear_trace
	fx release
	wait_until 20 has_events
	rmmod kftrace
done
echo "$cycles cycles"
assert_nothing_left

jobs -p | xargs kill
wait
fx stop
load_kftrace
assert_still_traces
