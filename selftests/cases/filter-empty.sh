# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An empty filter traces nothing and leaves no site attached, however it became empty.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

assert_idle() {
	fx chain 1
	assert_eq "$(ftrace_sites)" 0 "$1: sites attached"
	assert_eq "$(kft_stat events)" 0 "$1: events"
	assert_eq "$(<"$KFT/functions")" '' "$1: functions"
}

load_fixture fixture
load_kftrace
assert_idle 'at load'

put filter fx_a
assert_eq "$(ftrace_sites)" 1
put filter ''
assert_idle 'an empty line'

put filter fx_a
: >"$KFT/filter"
assert_idle truncation

put filter fx_a
echo '!fx_a' >>"$KFT/filter"
assert_idle removal

put filter fx_a
put notrace fx_a
assert_idle notrace
