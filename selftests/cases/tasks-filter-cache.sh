# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module caches that a task is filtered out. That entry must not apply after the tasks file has
# changed, nor to a new task that reuses the same task_struct.
# kernels: 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

pin 0
trace_fixture fx_c
mkfifo orders answers
while read -r number; do
	(fx chain "$number")
	echo
done <orders >answers &
chosen=$!
exec 3>orders 4<answers
put tasks "pid $chosen"

# Start short-lived filtered tasks and selected tasks in turn, so that they reuse each other's
# task_struct.
for _ in {1..40}; do
	(fx chain 1)
	echo 2 >&3
	read -r <&4
done
assert_eq "$(first_arguments | tr ' ' '\n' | uniq -c | xargs)" '40 0x2'

clear_trace
fx chain 3
echo "pid $$" >>"$KFT/tasks"
fx chain 4
assert_eq "$(first_arguments)" 0x4
