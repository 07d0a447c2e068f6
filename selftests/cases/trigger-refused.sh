# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The armed triggers stay armed while a write that would replace them is under way, and after that
# write has failed. The triggers of the failed write never fire.
# needs: x86 kretprobes
# kernels: 6.1
# allow: WARNING: .* buggy_warn
# timeout: 300
. "$(dirname "$0")/../fixtures/triggers.sh"

is_attaching() {
	(($(kft_stat returns_hooked) > 0))
}

# during_failed_write COMMAND...: runs the command during a write to the triggers file that would
# take minutes, and then makes that write fail with a signal.
during_failed_write() {
	printf 'slow:*:mod:vmlinux>1s\nwatch:panic_timeout/4\n' |
		dd of="$KFT/triggers" conv=fsync status=none 2>/dev/null &
	wait_until 100 is_attaching
	"$@"
	kill $!
	wait $! || true
	assert_match "$(tail -n 1 "$KFT/error_log")" "interrupted while attaching"
	put error_log ""
}

trace_bugs
arm $'warn\nwatch:buggy_counter'
during_failed_write write_panic_timeout
assert_running 'a watch that was refused'
during_failed_write provoke warn 7
assert_frozen warn 'buggy_warn '
put tracing_on 1
during_failed_write provoke corrupt 40
assert_frozen 'watch:buggy_counter \(now 0x2a\)' 'buggy_corrupt '
assert_eq "$(<"$KFT/triggers")" $'warn\nwatch:buggy_counter'
