# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A function of the kernel itself can be traced, just as a module's function can.
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
put filter ksys_write
put tasks "tid $$"
assert_eq "$(lines functions)" ksys_write
echo 'twenty-three characters' >/dev/null
put tracing_on 0
assert_match "$(events)" ': ksys_write\(0x1, 0x[0-9a-f]+, 0x18, .* <-(\w+_sys_write|do_syscall_64)$'
