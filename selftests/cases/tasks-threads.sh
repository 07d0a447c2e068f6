# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In the tasks file, "pid" selects all threads of a process and "tid" selects one thread. An empty
# file selects every task.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

# check RULE ARGUMENTS: under that rule, the calls with these arguments are recorded. The two
# threads pass 1 and 2, and this shell passes 3.
check() {
	put tasks "$1"
	assert_eq "$(<"$KFT/tasks")" "$1" 'read back'
	clear_trace
	echo >&"${COPROC[1]}"
	read -ru "${COPROC[0]}"
	fx chain 3
	assert_eq "$(first_arguments)" "$2" "$1"
}

trace_fixture fx_a
coproc two-threads
read -ru "${COPROC[0]}" pid tid

check "pid $pid" '0x1 0x2'
assert_match "$(events)" "two-threads-$tid .*: fx_a\(0x2,"
check "tid $pid" 0x1
check "tid $tid" 0x2
check "tid $tid"$'\n'"tid $$" '0x2 0x3'
check '' '0x1 0x2 0x3'
