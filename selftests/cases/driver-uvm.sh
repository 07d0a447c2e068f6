# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace and the kernel's function tracer watch the same run of nvidia-uvm, and count the same
# number of calls for every function.
# needs: uvm
# kernels: 6.1
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

# count_calls TRACE: prints "FUNCTION COUNT" lines for the text of either tracer.
count_calls() {
	awk 'match($0, /[0-9]: [A-Za-z0-9_.]+/) && /<-/ {
		calls[substr($0, RSTART + 3, RLENGTH - 3)]++
	     }
	     END { for (name in calls) print name, calls[name] }' "$1" | sort
}

# The driver finishes its teardown in kernel threads, after the program exits.
driver_is_idle() {
	local before

	before=$(kft_stat events)
	sleep 1
	[[ $(kft_stat events) == "$before" ]]
}

load_uvm
load_kftrace
echo 0 >"$KFT/options/stack"
echo 16384 >"$KFT/buffer_size_kb"
echo ':mod:nvidia_uvm' >"$KFT/filter"
echo 8192 >"$TRACEFS/buffer_size_kb"
echo ':mod:nvidia_uvm' >"$TRACEFS/set_ftrace_filter"
echo function >"$TRACEFS/current_tracer"
assert_eq "$(kft_stat events)" 0 'events before the workload'

uvm-touch
wait_until 30 driver_is_idle
echo 0 >"$TRACEFS/tracing_on"
echo 0 >"$KFT/tracing_on"

assert_eq "$(kft_stat lost) $(kft_stat overwritten)" '0 0' 'lost and overwritten'
assert_no_match "$(cat "$TRACEFS"/per_cpu/cpu*/stats)" '^(overrun|dropped events): [1-9]'
count_calls "$TRACEFS/trace" >"$OUT/uvm.ftrace"
count_calls "$KFT/trace" >"$OUT/uvm.kftrace"
assert_same "$OUT/uvm.kftrace" "$OUT/uvm.ftrace" 'calls by function'

# Equal counts prove something only if the driver's fault handler really ran.
assert_match "$(<"$OUT/uvm.kftrace")" '^uvm_va_space_cpu_fault_managed 24$'
assert_ge "$(wc -l <"$OUT/uvm.kftrace")" "$UVM_NAMES" functions
assert_ge "$(kft_stat events)" "$UVM_CALLS" events
