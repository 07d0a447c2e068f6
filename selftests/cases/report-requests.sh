# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# "kftrace report" prints each request as one tree, with what became of its hand-offs, and its JSON
# gives every call to the right request.
# kernels: newest 6.12
. "$(dirname "$0")/../fixtures/handoffs.sh"

load_fixture handoffs
load_kftrace
kftrace start --follow -g ho_request -l :mod:handoffs --link 'ho_submit:$arg1 => ho_complete:$arg1'

has_rounds() {
	(($(grep -c "handoff: end .*func=$1\b" "$KFT/trace") >= 20))
}

is_over() {
	(($(kft_stat handoffs_waiting) + $(kft_stat handoffs_running) == 0))
}

ho sync 1 dkthlicr
ho -hold
ho shared 2
ho shared 3
ho -release
ho -cancel
ho submit 4
ho submit 5
ho -complete 0
ho tick
for callback in ho_tick ho_hrtimer ho_tick_work; do
	wait_until 20 has_rounds "$callback"
done
ho -cancel
ho route 7 dwk &
ho route 8 dkw
wait $!
wait_until 10 is_over
ho never 1
kftrace dump -o trace.kft
kftrace report --json >json

# Prints a request's hand-offs, indented by how deep they are, with times and tasks left out.
outline() {
	kftrace report --request "$1" | sed -En 's/^.*\|  ( *)(-->|\/\* re-armed) /\1/p' |
		sed -E 's/[0-9.]+ [num]?s\b/T/g; s/(,| T) (run )?by .*//; s/ for T$//'
}

assert_eq "$(outline 1)" "\
    timer ho_delayed: armed
      workqueue ho_delayed: queued
            kthread_work ho_kthread_work: queued
                  timer ho_timer: armed
                        hrtimer ho_hrtimer: armed
                              tasklet ho_tasklet: queued
                                    irq_work ho_irq_work: queued
                                          smp_call ho_call: queued
                                                rcu ho_rcu: queued"
story=$(kftrace report --request 1)
assert_match "$story" '/\* asleep for .* \(uninterruptible\), woken by .*, then .* waiting for a CPU'
assert_match "$story" '/\* waker: .*complete <- .*ho_rcu'
assert_eq "$(outline 2)" "\
  workqueue ho_shared: queued
  timer ho_shared: cancelled after"
assert_eq "$(outline 3)" "\
  workqueue ho_shared: joined request 2, which had queued it already
  timer ho_shared: joined request 2, which had queued it already"
for n in 4 5; do
	assert_match "$(kftrace report --request $n)" "ho_complete\(\w+=(0x)?$n,"
	assert_eq "$(kftrace report --request $n | grep -c 'ho_complete(')" 1
done
assert_ge "$(outline 6 | grep -c 'more rounds\? like those above')" 3
assert_ge "$(kftrace report --no-fold --request 6 | grep -c ' ho_tick(')" 20
assert_le "$(kftrace report --request 6 | grep -c ' ho_tick(')" 5
assert_eq "$(kftrace report --fold | grep -E -- '-->|asleep')" \
	"$(kftrace report | grep -E -- '-->|asleep')" 'hand-offs and sleeps, with loops folded'
assert_match "$(outline 9)" '^  timer ho_never: never ran'

# Every step of a route is in the request of its root, which has the same first argument.
assert_eq "$(jq -sc 'map(select(.func == "ho_request" or .func == "ho_step")
	| select(.type == "entry" and (.request | IN(1, 7, 8)))) | group_by(.request)
	| map([length, (map(.args | first(.[])) | unique | length)])' json)" '[[9,1],[4,1],[4,1]]'
assert_eq "$(jq -sc 'map(select(.request == 1 and .type == "handoff").via)' json)" \
	'["timer","workqueue","kthread_work","timer","hrtimer","tasklet","irq_work","smp_call","rcu"]'
assert_eq "$(jq -s 'map(select(.type | IN("entry", "exit"))) | group_by(.call)
	| all(map(.type) == ["entry", "exit"] and .[0].request == .[1].request)' json)" true
assert_eq "$(jq -s 'map(select(.type == "exit")) | all((.time | add) == .duration_ns)' json)" true
assert_eq "$(jq -s --argjson tid $$ 'any(.type == "wake" and .request == 1 and .tid == $tid and
	any(.waker.stack[]; .func == "ho_rcu"))' json)" true
assert_eq "$(jq -sc 'map(select(.type == "join") | [.request, .joined_request])' json)" \
	'[[3,2],[3,2]]'
assert_eq "$(jq -sc 'map(select(.type == "never_ran") | [.request, .func])' json)" '[[9,"ho_never"]]'

# Selecting the task keeps the work that other tasks did for it.
assert_eq "$(kftrace report -P $$ --request 1)" "$story"
assert_eq "$(kftrace report --time | sed -En 's/^ *([0-9.]+) \|.*ho_request\(.*/\1/p' |
	tee begun | wc -l)" 9
sort -cn begun
