# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace doctor" finds each thing that prevents tracing and says how to fix it, and "kftrace
# start" gives the same advice.
. "$(dirname "$0")/../harness/lib.sh"

# fails CHECK CURE [COMMAND-PREFIX...]: doctor reports that CHECK fails, and both doctor and start
# suggest CURE.
fails() {
	assert_fails "${@:3}" kftrace doctor --json >out
	assert_match "$(jq -r 'select(.status == "fail") | "\(.check): \(.cure)"' out)" "^$1: .*$2"
	assert_fails "${@:3}" kftrace start -l vfs_read 2>err
	assert_match "$(<err)" "$2"
}

fails module KFTRACE_MODULE
assert_match "$(grep '"headers"' out)" '"(ok|fail)"'
export KFTRACE_MODULE=$MODULES/kftrace.ko

kftrace doctor >out
unwinder='frame pointers'
! kernel_has orc || unwinder=ORC
assert_match "$(<out)" "^ok +unwinder +$unwinder"

# assert_check CHECK COMMAND...: doctor reported CHECK as ok if the command succeeds, and otherwise
# as a warning.
assert_check() {
	local status=ok

	"${@:2}" || status=warn
	assert_match "$(<out)" "^$status +$1 "
}

assert_check btf kernel_has btf
assert_check mod-btf kernel_has stock-module-btf
assert_check attach kernel_has filter-batches
assert_check returns kernel_has wrap
assert_check oops eval 'kernel_has wrap || { kernel_has arm64 && kernel_has hook-unwinding; }'
assert_match "$(<out)" '^ok +kernel '
assert_match "$(<out)" '^ok +lockdown +off'

cp "$MODULES/kftrace.ko" .
KFTRACE_MODULE=$PWD/kftrace.ko kftrace doctor >out
cause='kftrace_stub.ko is missing'
kernel_has wrap || cause='this kernel does not let calls be wrapped'
assert_match "$(<out)" "^warn +returns +$cause, so returns use the slower"
assert_check oops eval 'kernel_has arm64 && kernel_has hook-unwinding'

fails root sudo setpriv --reuid 65534
fails debugfs 'mount -t debugfs' unshare -m sh -c 'umount -l /sys/kernel/debug && exec "$@"' sh
if { echo 0 >/proc/sys/kernel/ftrace_enabled; } 2>err; then
	fails ftrace 'kernel.ftrace_enabled=1'
else
	# From Linux 7.3 on, ftrace cannot be disabled.
	assert_match "$(<err)" 'not supported'
	assert_match "$(kftrace doctor)" '^ok +ftrace '
fi
[[ ! -e $KFT ]] || fail 'the module was loaded'
