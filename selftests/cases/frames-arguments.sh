# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A frame of a stack shows the arguments of the call that it belongs to, if that call was traced. It
# never shows those of another call of the same function.
# kernels: newest 6.1 arm64
# extended: yes
# timeout: 300
. "$(dirname "$0")/../fixtures/graph.sh"

# backtraces FUNCTION FRAMES [OPTION...]: prints a line for each call of FUNCTION. The line has
# "NAME=FIRST-ARGUMENT" for each frame of its stack that matches the regular expression FRAMES.
backtraces() {
	kftrace dump --json -l "$1" "${@:3}" | jq -r --arg frames "^($2)\$" '
		def number: if type == "number" then . else
			ltrimstr("0x") | explode | reduce .[] as $digit (0; . * 16 + ($digit - 48) % 39)
		end;
		select(.stack).stack | map(select(.func | test($frames)) |
			"\(.func)=\(if .args then first(.args[]) | number else "none" end)") | join(" ")'
}

retrace() {
	put filter "$1"
	clear_trace
}

trace_fixture 'fx_[abc]'
pin 0
fx chain 1
fx chain 2
chains=$'fx_c=1 fx_b=1 fx_a=1\nfx_c=2 fx_b=2 fx_a=2'
assert_eq "$(backtraces fx_c 'fx_[abc]')" "$chains" 'hidden entries'
assert_match "$(kftrace dump -l fx_c)" '^ => fx_a\(\w+=(0x)?2\b'
assert_no_match "$(kftrace dump --raw)" '^ => .*\('

put options/graph 1
clear_trace
fx chain 1
fx chain 2
assert_eq "$(backtraces fx_c 'fx_[abc]')" "$chains" 'a graph'
assert_match "$(kftrace dump -l fx_c)" '^ => fx_b\(\w+=(0x)?2\b'
put options/graph 0

retrace fx_recurse
fx recurse 3
fx recurse 2
assert_eq "$(backtraces fx_recurse fx_recurse | sed s/fx_recurse=//g | paste -sd ,)" \
	'3,2 3,1 2 3,0 1 2 3,2,1 2,0 1 2' recursion

retrace 'fx_hold fx_step'
start_sleeper hold 7
first=$!
start_sleeper hold 8
taskset -pc 1 "$first" >/dev/null
fx release
wait
assert_eq "$(backtraces fx_step 'fx_step|fx_hold' --cpu 1)" 'fx_step=2 fx_hold=7' migration
assert_eq "$(backtraces fx_step 'fx_step|fx_hold' -P $! | tail -n 1)" 'fx_step=2 fx_hold=8'

retrace 'fx_host fx_step fx_a fx_c'
fx interrupted 7
backtraces fx_c 'fx_[abc]|fx_host' >found
assert_match "$(<found)" '^fx_c=256 fx_b=none fx_a=256 fx_host=7$' 'an interrupt'
# If the task runs the softirq itself, nothing in the stack marks where the task's own frames begin,
# so fx_host may lack its arguments.
assert_match "$(<found)" '^fx_c=512 fx_b=none fx_a=512 fx_host=(7|none)$' 'a softirq'
assert_eq "$(backtraces fx_step fx_host)" $'fx_host=7\nfx_host=7' 'after interrupts'

# fx_job_run() calls every action from the same call site at the same stack depth, so the untraced
# fx_do_chain could be mistaken for the earlier fx_do_spin.
retrace 'fx_do_spin fx_c'
fx spin 1
fx chain 5
assert_eq "$(backtraces fx_c 'fx_c|fx_do_.*')" 'fx_c=5 fx_do_chain=none' 'an untraced sibling'

# The entry of fx_hold(8) is lost to a full ring. Its frame must not get the arguments of
# fx_hold(7), which had the same place on the stack.
retrace 'fx_hold fx_step fx_leaf'
put options/overwrite 0
put buffer_size_kb 16
pin 1
fx leaf 1000
hold_twice_across_cpus
assert_eq "$(backtraces fx_step 'fx_step|fx_hold' --cpu 0 | tail -n 1)" 'fx_step=2 fx_hold=none' gap
