# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# ftrace's function tracer as a peer. Modes: entry, stack.

TRACEFS=/sys/kernel/tracing
# An instance leaves the machine's own trace settings alone.
FTRACE=$TRACEFS/instances/kftrace-bench

ftrace_start() {
	mkdir "$FTRACE"
	# An entry and its stack take less than a quarter of a kilobyte.
	echo $((ROUNDS * CALLS / 4 + 64)) >"$FTRACE/buffer_size_kb"
	echo fx_leaf >"$FTRACE/set_ftrace_filter"
	echo function >"$FTRACE/current_tracer"
	[[ $1 != stack ]] || echo 1 >"$FTRACE/options/func_stack_trace"
}

ftrace_check() {
	local records=1 stack=0

	# A stack is a record of its own.
	[[ $1 != stack ]] || records=2 stack=$FRAMES
	expect "ftrace $1: records" \
		"$(awk '$1 == "entries:" { sum += $2 } END { print sum }' "$FTRACE"/per_cpu/*/stats)" \
		$((records * ROUNDS * CALLS))
	expect "ftrace $1: frames" "$(first_stack <(head -n 100 "$FTRACE/trace"))" "$stack"
	grep -q ': fx_leaf.* <-fx_loop$' "$FTRACE/trace" || die "ftrace $1: no such entry"
}

ftrace_stop() {
	# Instances share this option, so it would outlast ours.
	[[ ! -e $FTRACE/options/func_stack_trace ]] || echo 0 >"$FTRACE/options/func_stack_trace"
	[[ ! -d $FTRACE ]] || rmdir "$FTRACE"
}
