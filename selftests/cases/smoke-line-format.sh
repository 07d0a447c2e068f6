# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A line of the trace is laid out as ftrace's is, with the task, the CPU and the time of the call.
# The events of all CPUs are merged in time order.
. "$(dirname "$0")/../fixtures/fixture.sh"

# Prints CLOCK_MONOTONIC in microseconds.
now() {
	awk '$1 == "now" { print int($3 / 1000); exit }' /proc/timer_list
}

trace_fixture fx_a
put options/stack 0
printf caller >/proc/self/comm
cpus=(1 0 1)
times=("$(now)")
for cpu in "${cpus[@]}"; do
	pin "$cpu"
	fx chain "$cpu"
	times+=("$(now)")
done

mapfile -t trace <"$KFT/trace"
assert_match "${trace[0]}" '^#' 'first line'
mapfile -t trace < <(events)
assert_eq "${#trace[@]}" 3 lines
for i in 0 1 2; do
	printf -v start '%16s-%-7u \[%03u\]' caller $$ "${cpus[i]}"
	layout="^$start .{5} ([ 0-9]{5})\.([0-9]{6}): fx_a\(0x${cpus[i]}(, 0x[0-9a-f]+)+\) <-fx_do_chain$"
	[[ ${trace[i]} =~ $layout ]] || fail "'${trace[i]}' does not match '$layout'"
	time=$((BASH_REMATCH[1] * 1000000 + 10#${BASH_REMATCH[2]}))
	assert_ge "$time" "${times[i]}" time
	assert_le "$time" "${times[i + 1]}" time
done
