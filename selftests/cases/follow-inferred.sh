# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A root whose return is not hooked still ends: what its task queues afterwards is not followed.
# kernels: newest 6.12
. "$(dirname "$0")/../fixtures/handoffs.sh"

# The returns of the kprobes' own functions are never hooked.
follow_fixture ho_step kprobe_seq_start +follow
echo kprobe_seq_start >"$KFT/roots"
mapfile </sys/kernel/debug/kprobes/list
assert_match "$(<"$KFT/trace")" 'kprobe_seq_start\('
# The root seems open until other system calls have written over its return address on the stack.
for _ in {1..50}; do
	mapfile </proc/self/smaps
done
echo >"$KFT/trace"
ho -route 1 w
assert_eq "$(story)" ''
