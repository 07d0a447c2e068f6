# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A line of the tasks file that begins with '!' names tasks that are never traced.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

# This shell passes 1 to fx_a, a child passes 2, and a child named "red" passes 3.
call_from_three_tasks() {
	clear_trace
	fx chain 1
	(fx chain 2)
	(
		printf red >/proc/self/comm
		fx chain 3
	)
}

# assert_traces RULES ARGUMENTS: under these rules, the calls with those arguments are recorded.
assert_traces() {
	put tasks "$1"
	assert_eq "$(<"$KFT/tasks")" "$1" 'the rules read back'
	call_from_three_tasks
	assert_eq "$(first_arguments)" "$2" "$1"
}

trace_fixture fx_a
assert_traces "!pid $$" '0x2 0x3'
assert_eq "$(<"$KFT/filtered")" '1 tasks fx_a [fixture]'
assert_traces "!tid $$" '0x2 0x3'
assert_traces '!comm r*' '0x1 0x2'
assert_traces "!comm red"$'\n'"!pid $$" 0x2

# An exclusion wins in either order, and also over the following of forks.
assert_traces "pid $$"$'\n''!comm red' '0x1 0x2'
assert_traces '!comm red'$'\n'"pid $$" '0x1 0x2'
assert_traces "pid $$"$'\n'"!pid $$" '0x2 0x3'

# The children of an excluded task do not count as followed.
assert_traces 'comm red'$'\n'"!pid $$" 0x3

# The '!' covers its whole line.
put tasks "! 1, $$ # not these"
assert_eq "$(<"$KFT/tasks")" '!pid 1'$'\n'"!pid $$"

# A line may arrive in pieces.
for start in '!' '! ' '!pid '; do
	{ env printf '%s' "$start" && env echo $$; } >"$KFT/tasks"
	assert_eq "$(<"$KFT/tasks")" "!pid $$" "'$start' and then the number"
done

# Once the excluded task has gone, its rule keeps nobody out.
sleep 100 &
put tasks "!$!"
kill $!
wait $! || true
assert_traces "$(<"$KFT/tasks")" '0x1 0x2 0x3'
assert_eq "$(<"$KFT/tasks")" "!pid $! (exited)"

put tasks '!comm red'
for line in '!' '! # nothing' '!!1' '1 !2' '!comm' '!pid 2147483647'; do
	assert_refused 'Invalid argument' put tasks "$line"
	assert_eq "$(<"$KFT/tasks")" '!comm red' "after '$line'"
done
assert_match "$(<"$KFT/error_log")" "'!' must begin the line"
