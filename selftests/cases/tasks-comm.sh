# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A "comm" line in the tasks file selects tasks by the name that they have at the time of the call.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

call_as() {
	printf %s "$1" >/proc/self/comm
	fx chain "$2"
}

trace_fixture fx_a
put tasks 'comm red*'
echo 'comm UVM GPU? BH' >>"$KFT/tasks"
call_as red 1
call_as green 2
call_as redder 3
call_as infrared 4
call_as 'UVM GPU1 BH' 5
call_as UVM 6
assert_eq "$(first_arguments)" '0x1 0x3 0x5'
assert_match "$(events)" "^ +redder-$$ .*: fx_a\(0x3,"
