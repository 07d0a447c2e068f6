# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A pid in the tasks file is taken to be in the pid namespace of the writer.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_a
unshare --pid --fork bash -c "echo 'pid 1' >$KFT/tasks && echo 'chain 1' >/proc/fixture"
fx chain 2
assert_eq "$(first_arguments)" 0x1
assert_no_match "$(events)" '^ *bash-1 ' 'the trace has the number from outside'
