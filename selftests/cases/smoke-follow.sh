# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With +follow, a root's scope goes with the work that it hands off, through each of the kernel's
# mechanisms and into any task, and the same work is not recorded for anyone else.
. "$(dirname "$0")/../fixtures/handoffs.sh"

follow_fixture :mod:handoffs +follow
assert_no_match "$(<"$KFT/handoffs")" ' no$'
echo "pid $$" >"$KFT/tasks"

# The end of a run can come after the fixture has said that it is done.
is_over() {
	(($(kft_stat handoffs_waiting) + $(kft_stat handoffs_running) == 0))
}

for hop in w:workqueue k:kthread_work t:timer h:hrtimer l:tasklet i:irq_work c:smp_call r:rcu \
	f:task_work; do
	ho -route 9 "${hop%:*}"
	ho route 1 "${hop%:*}"
	ho -route 9 "${hop%:*}"
	wait_until 10 is_over
	# Freeing a file hands more off.
	assert_match "$(story | sed -E 's/ [a-z]+([02-9]|1[0-9])(:\S+)?//g')" \
		"^queue1:${hop#*:} start1:${hop#*:} step1.1 end1$"
done

ho route 2 dwkthlicrw
wait_until 10 is_over
story=$(story)
assert_eq "$(grep -o 'step[0-9.]*' <<<"$story" | xargs)" "$(echo step2.{1..10})"
assert_eq "$(grep -oP 'start\d+:\K\w+' <<<"$story" | xargs)" \
	'timer workqueue workqueue kthread_work timer hrtimer tasklet irq_work smp_call rcu workqueue'

# The shell is asleep when the worker wakes it.
ho sync 3 d
wait_until 10 is_over
sched=$(grep -A 12 "sched: .* tid=$$\\b" "$KFT/trace")
assert_match "$sched" "sched: sleep tid=$$ uninterruptible"
assert_match "$sched" "kworker.*sched: wake tid=$$"
assert_match "$sched" '=> ho_delayed$'
assert_match "$sched" "sched: run tid=$$"
assert_eq "$(kft_stat lost) $(kft_stat returns_missed) $(kft_stat handoffs_overflowed)" '0 0 0'
