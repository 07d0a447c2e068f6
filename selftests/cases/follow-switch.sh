# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A run ends where it should when the task that gives the worker its CPU makes its first traced call
# in the middle of that context switch.
# kernels: 6.12
. "$(dirname "$0")/../fixtures/handoffs.sh"

# enter_lazy_tlb() is called after the tracepoint sched_switch, but still by the task that leaves.
follow_fixture ho_step enter_lazy_tlb +follow
echo 1 >/sys/devices/virtual/workqueue/cpumask
taskset -p 1 $$ >/dev/null

for n in {1..10}; do
	ho -hold
	ho shared "$n"
	# A subshell is a new task, which has made no traced call.
	(ho -release)
	ho -cancel
	assert_eq "$(story)" "queue1:workqueue queue2:timer start1:workqueue step$n.0 end1 cancel2:timer"
done
