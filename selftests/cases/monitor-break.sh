# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When "kftrace monitor" breaks at a function, it shows the callers with their arguments, the
# registers, and memory.
# needs: gcc
# kernels: newest
. "$(dirname "$0")/../fixtures/triggers.sh"

first=di
! kernel_has arm64 || first=x0
export KFTRACE_MODULE=$MODULES/kftrace.ko
load_fixture bugs
monitor 'trace :mod:bugs' 'break buggy_corrupt'

# Keep the file open, so that its captured struct file is still valid when the monitor reads it.
exec 3>/proc/bugs
echo corrupt 40 >&3
text=$(monitor wait bt regs 'print buggy_outer::value' 'print file->f_inode->i_sb->s_type->name')
exec 3>&-
assert_match "$text" '^frozen: .*trigger: call:buggy_corrupt'
assert_eq "$(grep -m3 '^ => ' <<<"$text")" ' => buggy_corrupt(value=42)
 => buggy_middle(value=41)
 => buggy_outer(value=40, step=2)'
assert_match "$text" "^$first +0x0+2a$"
assert_match "$text" '^\(long( int)?\) 40$'
assert_match "$text" '^\(const char \*\) 0x\w+ "proc"$'
