# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The triggers that are armed stay so while a write that would replace them is under way,
# and after it is refused. Those of the refused write never fire.
# needs: x86 kretprobes
# kernels: 6.1
# allow: WARNING: .* mishap_warn
# timeout: 300
. "$(dirname "$0")/../fixtures/mishaps.sh"

is_attaching() {
	(($(kft_stat returns_hooked) > 0))
}

# meanwhile COMMAND...: runs it during a write that takes minutes, and then interrupts that.
meanwhile() {
	printf 'slow:*:mod:vmlinux>1s\nwatch:panic_timeout/4\n' |
		dd of="$KFT/triggers" conv=fsync status=none 2>/dev/null &
	wait_until 100 is_attaching
	"$@"
	kill $!
	wait $! || true
	assert_match "$(tail -n 1 "$KFT/error_log")" "interrupted while attaching"
	put error_log ""
}

set_timeout() {
	local timeout

	timeout=$(</proc/sys/kernel/panic)
	echo 7 >/proc/sys/kernel/panic
	echo "$timeout" >/proc/sys/kernel/panic
}

trace_mishaps
arm $'warn\nwatch:mishap_counter'
meanwhile set_timeout
assert_running 'a watch that was refused'
meanwhile mishap warn 7
assert_frozen warn 'mishap_warn '
put tracing_on 1
meanwhile mishap corrupt 40
assert_frozen 'watch:mishap_counter \(now 0x2a\)' 'mishap_corrupt '
assert_eq "$(<"$KFT/triggers")" $'warn\nwatch:mishap_counter'
