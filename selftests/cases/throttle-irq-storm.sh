# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When tracing a storm of interrupts would starve a CPU, kftrace throttles itself. It drops stacks
# first and then events, counts both as shed, and recovers once the storm is over.
# kernels: newest 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

is_throttled() {
	(($(kft_stat lost_shed) > 0))
}

recovered() {
	clear_trace
	fx hardirq leaf 1
	[[ $(frames) == 'fx_leaf fx_loop '* ]]
}

trace_fixture fx_leaf
pin 1

# Calls from a task are never throttled. Their speed also tells how many calls without stacks take
# 100 ms on this machine. Each interrupt of the storm has to be that long, because after a slow
# timer interrupt the kernel delays its timers for as long again, up to 100 ms.
fx leaf 20000
assert_eq "$(kft_stat stacks_shed) $(kft_stat lost_shed)" '0 0' 'shed from a task'
put options/stack 0
fx leaf 20000
calls=$((20000 * 100000000 / $(fx_stat elapsed_ns)))
put options/stack 1

put options/overwrite 0
put buffer_size_kb 65536
before=$(fx_stat leaf_calls)
fx every 500 hardirq leaf "$calls"
wait_until 30 is_throttled
fx stop

assert_ge "$(kft_stat stacks_shed)" 1
assert_eq $(($(kft_stat events) + $(kft_stat lost))) $(($(fx_stat leaf_calls) - before))
counts=$(ring-check "$KFT/per_cpu/cpu1/snapshot")
assert_eq "${counts% * *}" "$(kft_stat events) $(kft_stat lost)" 'events and gaps in the stream'
marks=$(awk '/^ => \(stack shed\)$/ && !stack++ { print "stack" }
	/^CPU:1 \[LOST [0-9]+ EVENTS\] \(.*shed.*\)$/ { print "events"; exit }' "$KFT/trace")
assert_eq "$marks" $'stack\nevents' 'what the text marks as shed'

wait_until 20 recovered
