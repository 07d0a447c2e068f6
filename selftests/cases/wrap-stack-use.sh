# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Wrapping adds at most 2,048 bytes to the stack for a task's calls, and 1,024 for an interrupt's.
# Deeper calls fall back to the kretprobe, so a path that nearly fills the stack survives.
# needs: wrap gcc
. "$(dirname "$0")/../fixtures/graph.sh"

# check CONTEXT DEPTH ALLOWANCE: compares the stack that so many nested calls take, untraced and
# traced.
check() {
	local untraced added wrapped

	put tracing_on 0
	fx "$1" dig "$2"
	untraced=$(fx_stat dig_bytes)
	put tracing_on 1
	# The first round takes the slow path, and the second the fast one.
	for _ in 1 2; do
		clear_trace
		fx "$1" dig "$2"
		added=$(($(fx_stat dig_bytes) - untraced)) wrapped=$(kft_stat calls_wrapped)
		echo "$1: $2 calls take $untraced bytes, and wrapping $wrapped of them $added more"
		assert_le "$added" "$3" "$1: bytes added"
		# What is left of the allowance is too little for one more frame.
		assert_ge "$added" $(($3 - 512)) "$1: bytes added"
		assert_le "$wrapped" $(($2 - 1)) "$1: calls wrapped"
		assert_hooks "$wrapped" $(($2 - wrapped))
		assert_eq "$(events | grep -cE '[0-9] us +\|.*= 0x')" "$2" "$1: durations"
		assert_nothing_missed
	done
}

graph_fixture fx_dig
check task 20 2048
check noirq 20 2048
check softirq 20 1024
check hardirq 20 1024

# The room that is left must also hold the tracer's own calls and a preemption, which KASAN makes
# larger. A worker's stack starts at the same place each time, unlike that of a system call.
left=3584
! kernel_has kasan || left=6144
put tracing_on 0
fx worker dig 200 "$left"
depth=$(fx_stat dig_depth)
assert_le "$depth" 199 'calls that fill the stack'
assert_ge "$(fx_stat dig_bytes)" 11000 'bytes that fill the stack'
check worker "$depth" 2048
