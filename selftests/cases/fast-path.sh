# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Under each kind of setting, the same calls give the same events and counts with
# options/fast_path at 0, which sends every call down the slow path, as they do at 1. That holds in
# a task, with interrupts off, in a softirq and in an interrupt.
# timeout: 300
. "$(dirname "$0")/../fixtures/graph.sh"

# Registers that hold no argument differ from run to run, so each rule gives its count.
CALLS='fx_a { args=1 }
fx_b { args=2 }
fx_c { args=3 }
fx_args { args=6 }
fx_descend { args=0 }
fx_leaf { args=3 }
fx_recurse { args=1 }
fx_host { args=1 }
fx_tails { args=1 }
fx_jump { args=1 }
fx_hop { args=1 }
fx_step { args=1 }'

# fx_descend()'s first argument is a struct fx_job, whose third word is the command's first number.
# shellcheck disable=SC2016 # the module reads these
FETCHES='fx_a { args=1 low=$arg1:u8 }
fx_b { args=0 x=$arg1:s32 y=$arg2:x16 }
fx_c { args=3 if $arg1 == 0x100 }
fx_descend { args=0 count=+16($arg1):u64 }
fx_step { args=1 bad=+0($arg1):u32 }
fx_leaf { args=3 if $arg1 > 290 || $arg3 == 2 }'

# A fast path needs a CLOCK record of the last millisecond, so each action is repeated in case
# the emulator was slow. The calls of fx_leaf() fill more than a block, and the recursion is deeper
# than a scope's frames.
workload() {
	local context

	for _ in 1 2; do
		for context in task noirq nobh nopreempt nomigrate; do
			fx "$context" chain 1
		done
		fx args 2
		fx interrupted 4
	done
	for context in task noirq softirq_here hardirq; do
		fx "$context" tail 3
		fx "$context" leaf 5 1
	done
	fx leaf 300 2
	fx recurse 70
}

# Prints the events without what differs between any two runs: times, the need to reschedule, the
# place where an interrupt landed, and the return register of a function that has no result.
stream() {
	kftrace dump --raw --json | jq -c 'select(.type != "header") | del(.ts, .duration_ns) |
		.flags |= .[:1] + .[2:] |
		if .stack and (.flags | test("^.[hHs]")) then .stack |= .[:5] else . end |
		if .func | IN("fx_leaf", "fx_descend") then del(.retval, .errno) else . end'
}

# totals FILE: prints the lines of counts or filtered, each without its number, and that number.
totals() {
	awk -v file="$1" '{ count = $1; $1 = ""; print file $0, count }' "$KFT/$1"
}

# run_with 0|1: runs the workload with that value of options/fast_path, and prints what it left.
run_with() {
	put options/fast_path "$1"
	clear_trace
	put counts ''
	workload
	stream
	{ totals counts; totals filtered; } | sort
	hooks
	assert_eq "$(kft_stat lost) $(kft_stat returns_missed)" '0 0'
}

# compare LABEL REGEX: both paths leave the same, and some line of it matches REGEX.
compare() {
	run_with 1 >fast
	run_with 0 >slow
	assert_same fast slow "$1"
	assert_match "$(<fast)" "$2" "$1"
}

load_fixture fixture
load_kftrace
assert_eq "$(<"$KFT/options/fast_path")" 1
pin 1

put options/stack 0
put filter "$CALLS"
compare entries '"func":"fx_args".*"arg6":"0x6"'
put options/args 0
compare 'no arguments' '"func":"fx_c".*"caller":"fx_b"'
put options/args 1
put options/stack 1
compare stacks '"func":"fx_leaf".*"stack":.*"vfs_write"'
put options/stack 0
put options/count 1
compare counts '^counts fx_leaf \[fixture\] 320$'
put options/count 0
put filter "$FETCHES"
compare fetches '"func":"fx_descend".*"count":5\b'
assert_eq "$(grep -c '"func":"fx_leaf"' fast)" 14 'calls that met the condition'
put filter "$CALLS"

put options/graph 1
compare graph '"type":"exit".*"func":"fx_recurse".*"depth":70'
! kernel_has wrap || assert_ge "$(kft_stat calls_wrapped)" 400
put tasks "pid $$"
compare 'a task that is traced' '"type":"exit".*"func":"fx_a".*"retval":"0x1a"'
put tasks "!pid $$"
compare 'a task that is not' '^filtered tasks fx_leaf \[fixture\] 310$'
put tasks ''
put max_graph_depth 2
compare max_graph_depth '^filtered .*depth fx_leaf \[fixture\] 320$'
put max_graph_depth 0
put roots 'fx_b { args=2 }'
compare roots '^filtered roots fx_leaf \[fixture\] 320$'
