# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Setting kernel.ftrace_enabled=0 cannot silently stop a trace. It is refused while kftrace is
# tracing, and kftrace refuses to start while it is set. From Linux 7.3 on, the kernel always
# refuses it.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

ftrace_enabled() {
	echo "$1" >/proc/sys/kernel/ftrace_enabled
}

why=busy
if ! ftrace_enabled 0 2>/dev/null; then
	why='not supported'
fi
ftrace_enabled 1

trace_fixture fx_a
assert_refused "$why" ftrace_enabled 0
fx chain 1
assert_eq "$(first_arguments)" 0x1

put filter ''
if [[ $why == busy ]]; then
	ftrace_enabled 0
	assert_fails put filter fx_a
	assert_match "$(<"$KFT/error_log")" 'filter: error: .*ftrace_enabled'
	assert_eq "$(<"$KFT/filter")" ''
else
	assert_refused "$why" ftrace_enabled 0
fi

ftrace_enabled 1
put filter fx_a
fx chain 2
assert_eq "$(first_arguments)" '0x1 0x2'
