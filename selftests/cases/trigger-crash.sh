# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The warn and oops triggers freeze the ring in the function that is at fault. On an oops or a
# panic, kftrace prints the backtrace on the console, with arguments, and does not disturb the
# kernel's own report.
# needs: gcc
# kernels: newest 6.1 arm64
# boot: dies
# expect: WARNING: .* buggy_warn
# expect: kftrace: #0 +buggy_oops\(0x2a\) at
# expect: kftrace: #1 +buggy_middle\(0x29\) at
# expect: kftrace: #2 +buggy_outer\(0x28\) at
# expect: kftrace: #3 +bugs_write at
# expect: kftrace: .*: buggy_warn\(0x9\) <-buggy_middle
# expect: kftrace: #[0-9] +__handle_sysrq\(0x63\)
# expect: Kernel panic - not syncing: sysrq triggered crash
# allow: BUG: kernel NULL pointer|Oops|Unable to handle kernel NULL
. "$(dirname "$0")/../fixtures/triggers.sh"

trace_bugs
echo '__handle_sysrq { args=1 }' >>"$KFT/filter"
echo 0 >/proc/sys/kernel/panic_on_oops

arm $'warn\noops\npanic'
provoke warn 7
assert_frozen warn 'buggy_warn buggy_middle buggy_outer '

echo 1 >"$KFT/tracing_on"
(provoke oops 40) || true
assert_frozen oops 'buggy_oops buggy_middle buggy_outer '
assert_match "$(<"$KFT/frozen")" '^(r15|x28) 0x'
assert_match "$(dmesg)" 'buggy_middle\+0x' "the kernel's backtrace"

# After a call of a null pointer, arm64 has the caller only in the link register, so that frame may
# be missing.
echo 1 >"$KFT/tracing_on"
(provoke null 50) || true
assert_frozen oops '0x0 (buggy_middle )?buggy_outer '

# A frame in a function's cold part is shown with that function's name and arguments, and without an
# offset.
load_fixture cold
echo ':mod:cold { args=1 }' >>"$KFT/filter"
echo 1 >"$KFT/tracing_on"
(echo -2 >/sys/module/cold/parameters/run) || true
assert_frozen oops 'cold_rare cold_split cold_run '
where='at \+0x\w+'
! grep -q ' cold_split\.cold' /proc/kallsyms || where='in its cold part'
assert_match "$(dmesg)" "kftrace: #1 +cold_split\(0xf+e\) $where\$"
assert_match "$(dmesg)" 'kftrace: .*: cold_rare\(0xf+e\) <-cold_split$'

echo 1 >"$KFT/tracing_on"
echo c >/proc/sysrq-trigger
