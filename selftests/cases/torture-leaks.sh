# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# After random operations and failed allocations, and with the module gone,
# kmemleak finds only what leaky.ko lost on purpose.
# needs: kmemleak fault-injection
# kernels: debug
# With KASAN and kmemleak, ACPI takes minutes to route interrupts. Without, there is one CPU.
# append: kmemleak=on acpi=noirq
# expect: ^kmemleak: .* suspected
# timeout: 3600
. "$(dirname "$0")/../fixtures/torture.sh"

kmemleak=/sys/kernel/debug/kmemleak

echo scan=off >"$kmemleak"
load_subjects
random_operations "$(by_form 8 60)"
rmmod kftrace
rmmod tenant_one tenant_two 2>/dev/null || true

allow_faults
load_with_settings
fail_files "$(by_form 13 1)"
fail_every "$(by_form 53 5)" load tenant_one
rmmod kftrace
fail_every "$(by_form 199 23)" load kftrace 'buffer_size_kb=16 filter=fx_a'
load_fixture leaky
rmmod leaky

# An object is reported once it is 5 s old, and the same in two scans.
sleep 5
echo scan >"$kmemleak"
echo scan >"$kmemleak"
awk '/^unreferenced/ && NR > 1 { print "" } 1' "$kmemleak" >leaks
assert_match "$(<leaks)" 'lost on purpose'
assert_eq "$(awk -v RS= '!/lost on purpose/' leaks)" '' leaks
