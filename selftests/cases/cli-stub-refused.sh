# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# If the stub beside kftrace.ko is damaged or another user's, the command warns and goes on.
. "$(dirname "$0")/../harness/lib.sh"

cp "$MODULES/kftrace.ko" .
export KFTRACE_MODULE=$PWD/kftrace.ko

echo 'not a module' >kftrace_stub.ko
assert_exits 0 'cannot load .*/kftrace_stub.ko' kftrace start --graph -l vfs_statx
assert_eq "$(grep -c 'cannot load' err)" 1
assert_match "$(<err)" 'tracing [0-9]+ function'
rmmod kftrace

cp "$MODULES/modload_one.ko" kftrace_stub.ko
chown 65534 kftrace_stub.ko
assert_exits 0 'kftrace_stub.ko: it belongs to another user' kftrace start --graph -l vfs_statx
[[ ! -e /sys/module/modload_one ]] || fail "another user's module was loaded"
