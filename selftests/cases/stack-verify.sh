# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace's unwinder agrees with the kernel's, frame for frame, in system calls and interrupts, in
# modules that reuse each other's addresses, and under return hooks. KFTRACE_STACKS is the number of
# stacks that it must have unwound by itself.
# timeout: 400
. "$(dirname "$0")/../fixtures/other_tracers.sh"

WANTED=${KFTRACE_STACKS:-5000}
HOOKED='fx_a fx_b fx_c fx_descend fx_leaf fx_job_run vfs_write do_sys_openat2 hrtimer_interrupt'
HOOKED+=' wl_survey *_work:mod:modload_*'
BUSY="$HOOKED vfs_* ksys_* handle_mm_fault schedule try_to_wake_up fx_* :mod:workload"
declare -A total

load() {
	local context name

	for context in task worker noirq softirq hardirq; do
		fx "$context" chain 1
		fx "$context" leaf 5 $((RANDOM % 30))
	done
	fx leaf 2 $((100 + RANDOM % 30))
	fx tail 1
	bench-calls survey varied 8 1 $((WANTED / 250 + 1)) >/dev/null
	for name in one two; do
		load_fixture "modload_$name"
		rmmod "modload_$name"
	done
	head -c 20000 /dev/zero | cat >file
}

# phase NAME KEY LEAST: makes calls until the statistic KEY has reached LEAST. No stack may
# disagree.
phase() {
	local key value

	put options/verify_stacks 1
	fx every 50000 hardirq chain 1
	fx every 70000 softirq leaf 1 3
	load
	while (($(kft_stat "$2") < $3 && $(kft_stat stacks_disagreed) == 0)); do
		load
	done
	fx stop
	put options/verify_stacks 0
	echo "$1, at $SECONDS s: $(grep -E '^stacks_(dis|agr|unch)' "$KFT/stats" | xargs)"
	(($(kft_stat stacks_disagreed) == 0)) || fail "$1: $(dmesg | grep 'kftrace: ' | tail -n 150)"
	while read -r key value; do
		total[$key]=$((${total[$key]:-0} + value))
	done < <(grep ^stacks_ "$KFT/stats")
}

load_fixture workload
trace_fixture "$BUSY"
assert_eq "$(<"$KFT/options/verify_stacks") $(kft_stat stacks_agreed)" '0 0' 'at load'
phase flat stacks_agreed_own "$WANTED"
assert_eq "$(kft_stat stacks_unchecked)" 0

start_other_tracers
phase "under others' hooks" stacks_agreed_mixed $((WANTED / 200))

put filter ''
put options/graph 1
put filter "$HOOKED"
phase 'under both' stacks_agreed $((WANTED / 50))
stop_other_tracers
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	clear_trace
	phase "under our hooks, wrap $wrap" stacks_agreed_own $((WANTED / 50))
	assert_eq $(($(kft_stat calls_wrapped) > 0)) "$wrap" 'any call wrapped'
done

# verify COMMAND...: checks the stacks of one command of the fixture.
verify() {
	clear_trace
	put options/verify_stacks 1
	fx "$@"
	put options/verify_stacks 0
	assert_eq "$(kft_stat stacks_disagreed)" 0 "$*: $(dmesg | grep 'kftrace: ' | tail -n 60)"
	assert_no_match "$(frames)" '\.\.\.|trampoline|kftrace_stub' "$*"
}

put filter 'fx_descend fx_leaf'
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	# Even if every return in a stack is hooked, kftrace's unwinder does not fall back to the
	# kernel's. An old kernel's unwinder stops at the first kretprobe, so it can check only the
	# outermost call.
	verify leaf 10 9
	wanted='20 0'
	((wrap)) || kernel_has hook-unwinding || wanted='1 19'
	assert_eq "$(kft_stat stacks_agreed_own) $(kft_stat stacks_unchecked)" "$wanted"
	assert_hooks 20 0
done

# With ORC, it also goes on alone from the interrupt stack to the task's. Only the first stack of an
# interrupt may need the kernel, to learn about the instruction that was interrupted.
if kernel_has orc; then
	for graph in 1 0; do
		put options/graph "$graph"
		for context in hardirq softirq_here; do
			verify "$context" leaf 10 9
			assert_ge "$(kft_stat stacks_agreed_own)" 19 "$context, graph $graph"
			assert_eq "$(events | grep -c '=> vfs_write')" 20 'whole stacks'
			assert_hooks $((20 * graph)) 0
		done
	done
fi

for key in stacks_agreed{,_own,_mixed} stacks_{disagreed,unchecked}; do
	echo "$key ${total[$key]}"
done
assert_ge "${total[stacks_agreed_own]}" "$WANTED"
