# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's function_graph, a kprobe and a kretprobe can be attached to the same functions as
# kftrace, before or after it. Each tracer sees what it would see alone.
. "$(dirname "$0")/../fixtures/other_tracers.sh"

check_ours() {
	echo "$1"
	clear_trace
	fx chain 1
	fx chain 2
	{ chain_tree 1 && chain_tree 2; } | assert_tree
	assert_nothing_missed
}

check_other_tracers() {
	local theirs

	echo >"$TRACEFS/trace"
	fx chain 1
	theirs=$(<"$TRACEFS/trace")
	assert_eq "$(grep -oE '\|  +(fx_[abc]|\})' <<<"$theirs" | tr -d '|\n')" \
		'  fx_a    fx_b      fx_c    }  }' "$1: $theirs"
	assert_match "$theirs" ' in: .* x=0x1\b' "$1"
	assert_match "$theirs" ' out: .* result=0x19\b' "$1"
}

pin 1
graph_fixture ''
put options/stack 1

start_other_tracers
put filter 'fx_a fx_b fx_c'
check_ours 'ours last'
check_other_tracers 'ours last'
stop_other_tracers
check_ours 'after the others left'

start_other_tracers
check_ours 'ours first'
check_other_tracers 'ours first'
put filter ''
check_other_tracers 'after ours left'
