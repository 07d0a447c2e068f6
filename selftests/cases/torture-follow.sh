# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel survives following everyone's hand-offs, while following starts and stops, a CPU and a
# module come and go, and kftrace is unloaded in the middle of runs.
# kernels: debug
# timeout: 300
. "$(dirname "$0")/../fixtures/torture.sh"
. "$(dirname "$0")/../fixtures/handoffs.sh"

# shellcheck disable=SC2016 # the module reads the $
LINK='+link tag fresh ho_submit { $arg1 } => ho_complete { $arg1:s32 }'
BUSY=':mod:handoffs vfs_* do_exit kernel_clone cpuhp_invoke_callback queue_work_on *timer_start*'

load_fixture handoffs
load_kftrace buffer_size_kb=256
put options/graph 1
ho -tick
while [[ ! -e finished ]]; do
	ho route 1 wkthlirw
	ho submit 1
	ho complete 0
done &
for round in $(seq "$(short_or_long 2 20)"); do
	put options/stack $((round % 2))
	printf '%s\n' "$BUSY" "$LINK" >"$KFT/filter"
	ho tick
	echo 0 >/sys/devices/system/cpu/cpu1/online
	load_fixture modload_one
	echo 1 >/sys/devices/system/cpu/cpu1/online
	rmmod modload_one
	wait_until 60 grep -q 'handoff: start .*via=link' "$KFT/trace"
	printf '%s\n' '!+link' +sched >>"$KFT/filter"
	assert_eq "$(kft_stat handoffs_waiting) $(kft_stat handoffs_running)" '0 0'
done
touch finished
wait $!

put roots ho_request
put options/stack 0
echo +follow >>"$KFT/filter"
ho hold
wait_until 60 grep -q 'ho_hold(' "$KFT/trace"
rmmod kftrace
ho -release
ho -cancel
rmmod handoffs
assert_nothing_left
