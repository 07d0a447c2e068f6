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
phase 'under our hooks' stacks_agreed_own $((WANTED / 50))

# Even if every return in a stack is hooked, kftrace's unwinder does not fall back to the kernel's.
put filter 'fx_descend fx_leaf'
put options/verify_stacks 1
fx leaf 10 9
put options/verify_stacks 0
wanted='20 0 0'
# An old kernel's unwinder stops at the first kretprobe, so it can check only the outermost call.
kernel_has hook-unwinding || wanted='1 19 0'
assert_eq "$(kft_stat stacks_agreed_own) $(kft_stat stacks_unchecked) $(kft_stat stacks_disagreed)" \
	"$wanted" 'hooked returns'
assert_no_match "$(events | sed -n '/fx_descend(/,$p' | tail -n 100)" '=> \.\.\.|trampoline'

for key in stacks_agreed{,_own,_mixed} stacks_{disagreed,unchecked}; do
	echo "$key ${total[$key]}"
done
assert_ge "${total[stacks_agreed_own]}" "$WANTED"
