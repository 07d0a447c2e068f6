# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# That a task was passed over is forgotten when the rules change, and when
# another task takes its memory.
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

# Short-lived strangers and children in turn, so that they share task_structs.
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
