# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The machine suspends and resumes during random operations on every file, and then while a graph of
# the suspend is recorded. Afterwards kftrace still works and unloads cleanly.
# needs: suspend
# kernels: newest debug
# boot: sleeps
# timeout: 900
# extended: yes
. "$(dirname "$0")/../fixtures/torture.sh"
. "$(dirname "$0")/../fixtures/sleep.sh"

unmount_host
load_torture_fixtures
start_interrupts
random_operations "$(short_or_long 8 180)" &
operations=$!
wait_until 60 test -e "$KFT/stats"
while kill -0 "$operations" 2>/dev/null; do
	suspend_to_ram
	sleep 2
done
wait "$operations"
fx stop

functions='acpi_hw_*,*suspend*,*resume*,fx_*'
# Lockdep reports the kernel's own kretprobe code when that runs on a CPU which is offline.
kernel_has lockdep || functions+=',*cpuhp*,*idle*'
kftrace start -b 1024 --stack -l "$functions" --graph
for _ in $(seq "$(short_or_long 1 20)"); do
	suspend_to_ram
done
assert_ge "$(kft_stat lost_suspend)" 1 lost_suspend
assert_still_traces
rmmod kftrace
assert_nothing_left
