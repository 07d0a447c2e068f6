# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace leaks no memory in random operations and failed allocations. After it is unloaded,
# kmemleak finds only what leaky.ko has leaked on purpose.
# needs: kmemleak fault-injection
# kernels: debug
# Under KASAN and kmemleak, ACPI takes minutes to route interrupts. acpi=noirq avoids that, but
# leaves the guest with one CPU.
# append: kmemleak=on acpi=noirq
# expect: ^kmemleak: .* suspected
# timeout: 3600
. "$(dirname "$0")/../fixtures/torture.sh"

kmemleak=/sys/kernel/debug/kmemleak

echo scan=off >"$kmemleak"
load_torture_fixtures
random_operations "$(short_or_long 8 60)"
rmmod kftrace
rmmod modload_one modload_two 2>/dev/null || true

allow_faults
load_configured_kftrace
fail_files "$(short_or_long 13 1)"
fail_every "$(short_or_long 53 5)" load modload_one
rmmod kftrace
fail_every "$(short_or_long 199 23)" load kftrace 'buffer_size_kb=16 filter=fx_a'
load_fixture leaky
rmmod leaky

# kmemleak reports an object only when it is 5 s old and unchanged between two scans.
sleep 5
echo scan >"$kmemleak"
echo scan >"$kmemleak"
awk '/^unreferenced/ && NR > 1 { print "" } 1' "$kmemleak" >leaks
assert_match "$(<leaks)" 'lost on purpose'
assert_eq "$(awk -v RS= '!/lost on purpose/' leaks)" '' leaks
