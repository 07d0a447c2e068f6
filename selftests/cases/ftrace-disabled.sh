# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kernel.ftrace_enabled=0 never silences a trace: whichever comes second is
# refused. From Linux 7.3 the kernel always refuses it.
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
