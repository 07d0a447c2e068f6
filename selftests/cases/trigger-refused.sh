# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The armed triggers stay armed while a write that would replace them is under way, and after that
# write has failed. The triggers of the failed write never fire.
# needs: x86
# kernels: 6.1
# allow: WARNING: .* buggy_warn
. "$(dirname "$0")/../fixtures/triggers.sh"

# Setting up a watch calls this function and writes to this variable, so a write to the triggers
# file can set off triggers while it is under way.
ON_CALL=call:register_wide_hw_breakpoint
ON_WRITE=watch:perf_event_id/8

# failed_write TRIGGER...: a write that hooks its functions and sets up its watches, until it runs
# out of debug registers.
failed_write() {
	printf '%s\n' "$@" watch:{panic_{timeout,on_oops,on_warn},suid_dumpable,max_threads}/4 >new
	assert_fails dd if=new of="$KFT/triggers" conv=fsync status=none
	assert_match "$(tail -n 1 "$KFT/error_log")" 'debug registers are taken'
	put error_log ''
}

trace_bugs
arm "$ON_CALL"
failed_write call:buggy_fail
assert_frozen "$ON_CALL" 'register_wide_hw_breakpoint '
arm "$ON_WRITE"
failed_write call:buggy_fail
assert_frozen "$ON_WRITE \(now 0x\w+\)" '.*register_wide_hw_breakpoint '

arm $'warn\nwatch:buggy_counter'
failed_write "$ON_CALL" "$ON_WRITE" call:buggy_fail
write_panic_timeout
provoke fail 1
assert_running 'triggers that were refused'
provoke warn 7
assert_frozen warn 'buggy_warn '
put tracing_on 1
provoke corrupt 40
assert_frozen 'watch:buggy_counter \(now 0x2a\)' 'buggy_corrupt '
assert_eq "$(<"$KFT/triggers")" $'warn\nwatch:buggy_counter'
