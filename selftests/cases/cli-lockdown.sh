# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Under lockdown, doctor and start name it as the obstacle.
# kernels: newest
# boot: own
. "$(dirname "$0")/../harness/lib.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko
echo integrity >/sys/kernel/security/lockdown
assert_fails kftrace doctor >out
assert_match "$(<out)" '^fail +lockdown +integrity'
assert_fails kftrace start -l vfs_read 2>err
assert_match "$(<err)" 'lockdown \(integrity\)'
