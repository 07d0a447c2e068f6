# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace errors" explains why a module's init function failed. It refuses a recording that has no
# returns.
# kernels: 6.1
. "$(dirname "$0")/../harness/lib.sh"

load_kftrace
kftrace record --graph -l :mod:modload_one -- insmod "$MODULES/modload_one.ko" fail=1 || true
kftrace errors | tee text
assert_match "$(<text)" '^1 x -ENODEV from one_init$'
assert_eq "$(kftrace errors --json | jq -c '[.origin, .error, [.chain[].func], .count]')" \
	'["one_init","-ENODEV",["one_init"],1]'

kftrace record -l :mod:modload_one -- insmod "$MODULES/modload_one.ko"
assert_fails kftrace errors 2>err
assert_match "$(<err)" 'has no returns'
