# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A stuck trigger fires for a call that spins with interrupts off, by the timer of another CPU.
#
# The kernels that the harness builds have no ACPI PM timer to calibrate their APIC timers with. On
# a busy host they give those up, and CPU 1 then gets its ticks from CPU 0.
# needs: stock
# kernels: newest
. "$(dirname "$0")/../fixtures/graph.sh"

load_fixture fixture
load_kftrace
put triggers 'stuck:fx_spin>20ms'
# One of the timers must go back to the other CPU.
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
pin 0
for context in noirq hardirq; do
	put tracing_on 1
	fx "$context" spin 1000000
	assert_match "$(<"$KFT/frozen")" 'trigger: stuck:fx_spin>20ms \(open for' "$context"
	# The list leaves out the task that reads it, so this shell must not.
	grep -v '^#' "$KFT/open_calls" >listed
	assert_match "$(<listed)" ' fx_spin\(0xf4240.* \[returned since\]$' "$context"
	assert_eq "$(wc -l <listed)" 1 "$context"
done
