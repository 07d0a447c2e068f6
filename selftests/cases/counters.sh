# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A call's software counters agree with the calls that the graph shows beneath it, and leave out
# what other tasks do while it sleeps. A counter that cannot be had is refused, and changes nothing.
# kernels: 6.12 newest
. "$(dirname "$0")/../fixtures/graph.sh"

# count FUNCTION COUNTER: from the last line of the trace on which the function returns.
count() {
	tree | sed -nE "s/^ *(\} \/\* )?$1\W.*[[ ]$2=([0-9?]+)[] ].*/\2/p" | tail -n 1
}

# switches_of TID: how often the trace shows that task coming back to a CPU.
switches_of() {
	tree "$1" | grep -cE '^ *(\} /\* )?finish_task_switch.*/?= '
}

online() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}

wanted='+counter cs
+counter task-clock
+counter page-faults
+counter migrations'
graph_fixture "fx_step finish_task_switch* handle_mm_fault"$'\n'"$wanted" fx_hold

# The neighbour spins and faults on both CPUs, and the sleeper wakes on the other one.
for mode in "${WRAP_MODES[@]}"; do
	put options/wrap "$mode"
	clear_trace
	pin 0
	start_sleeper hold 7
	fx spin 200000
	taskset 2 dd if=/dev/zero of=/dev/null bs=1M count=1 status=none
	taskset -pc 1 $! >/dev/null
	wake_sleeper
	assert_ge "$(count fx_hold cs)" 1
	assert_eq "$(count fx_hold cs)" "$(switches_of $!)" switches
	assert_eq "$(count fx_hold page-faults) $(count fx_hold migrations)" '0 1'
	assert_ge "$(count fx_hold task-clock)" "$(count fx_step task-clock)"
	assert_le "$(count fx_hold task-clock)" $(($(duration_ns 'fx_hold =') - 200000000))
done

refused() {
	local before

	before=$(<"$KFT/filter")
	assert_refused 'Invalid argument' \
		dd of="$KFT/filter" conv=fsync status=none <<<"fx_a"$'\n'"$1"
	assert_match "$(tail -n 3 "$KFT/error_log")" "$2"
	assert_eq "$(<"$KFT/filter")" "$before"
}
refused '+counter cycels' "expected one of perf's counters"
refused '+counter cycles-' "expected one of perf's counters"
refused '+counter' "expected one of perf's counters"
refused "$(printf '+counter %s\n' cs faults {cpu,task}-clock {page,minor,major}-faults migrations \
	cpu-migrations)" 'more than 8 lines of \+counter'
# An emulated x86 has no PMU.
if [[ -z $(compgen -G '/sys/bus/event_source/devices/@(cpu|arm)*') ]]; then
	for name in cycles branch-misses L1-dcache-load-misses dTLB-loads r01c4; do
		refused "+counter $name" "this machine has no counter '$name'"
	done
	assert_exits 1 "this machine has no counter 'instructions'" \
		kftrace record -l fx_a --counter cs,instructions -- true
	assert_match "$(<"$KFT/filter")" '^\+counter migrations$'
fi
assert_exits 2 'modifiers' kftrace record -l fx_a --counter cycles:u -- true
assert_exits 2 "expected perf's names" kftrace record -l fx_a --counter cs, -- true

# A call that began before its counters did has no counts.
clear_trace
start_sleeper hold 7
echo '!+counter migrations' >>"$KFT/filter"
wake_sleeper
assert_match "$(tree)" 'fx_hold = 0x7 \[cs=\? task-clock=\? page-faults=\?\]'
assert_match "$(tree)" 'fx_step\(0x2\).* \[cs=[0-9]+ task-clock=[0-9]+ page-faults=0\]'
kftrace dump --json >changed.json
assert_eq "$(jq -c 'select(.type == "exit" and .func == "fx_hold").counters' changed.json)" '{}'

# A CPU that comes back gets new counters, and a call that slept meanwhile keeps its counts. The
# trace must hold that whole call, since it can be preempted before it sleeps.
counts_on_cpu1() {
	taskset 2 dd if=/dev/zero of=/dev/null bs=1 count=1 status=none
	[[ $(count read_zero page-faults) == [0-9]* ]]
}
echo read_zero >>"$KFT/roots"
clear_trace
start_sleeper hold 7
online 0
online 1
wait_until 20 counts_on_cpu1
taskset -pc 1 $! >/dev/null
wake_sleeper
assert_eq "$(count fx_hold page-faults)" 0
assert_eq "$(count fx_hold cs)" "$(switches_of $!)" switches

# Each page of dd's new buffer is faulted in by its first read, and none by the second.
kftrace record -F -g read_zero -l handle_mm_fault --counter faults,task-clock -- \
	dd if=/dev/zero of=/dev/null bs=256K count=2 status=none
cp trace.kft "$OUT/counters.kft"
kftrace report | tail -n 5
kftrace profile
kftrace report --json >report.json
faults=$(jq -s 'map(select(.type == "exit" and .func == "handle_mm_fault")) | length' report.json)
assert_ge "$faults" 60
assert_eq "$(jq 'select(.type == "exit" and .func == "read_zero").counters.faults' report.json |
	xargs)" "$faults 0"
assert_match "$(kftrace report)" "read_zero = 262144 \*/ \[faults=$faults task-clock=[0-9]+\]$"
assert_match "$(kftrace profile)" " $faults +[0-9]+  read_zero"
assert_eq "$(kftrace profile --json | jq 'select(.func == "read_zero").counters["task-clock"]')" \
	"$(jq -s 'map(select(.func == "read_zero").counters["task-clock"]) | add' report.json)"

put filter fx_step
clear_trace
start_sleeper hold 7
wake_sleeper
hold_tree 7 | assert_tree
put filter "fx_step"$'\n'"$wanted"
rmmod kftrace
