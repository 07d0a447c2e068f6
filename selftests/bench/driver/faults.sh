# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Times uvm-touch under each tracer, in a guest that counts instructions.
# drivers: uvm
. "$(dirname "$0")/guest.sh"

BUFFER_KB=32768

# frames FILE: how many of the first lines of a trace are frames of a stack.
frames() {
	head -n 100 "$1" | awk '/^ => / { count++ } END { print count + 0 }'
}

# ftrace_rounds MODE: times three runs under ftrace, and saves the figures as MODE.ftrace.
ftrace_rounds() {
	for _ in 1 2 3; do
		put "$TRACEFS/trace" ''
		timed "$1.ftrace" uvm-touch
		figure "$1.ftrace.events" "$(ftrace_stat entries)"
		figure "$1.ftrace.lost" "$(ftrace_stat overrun)"
	done
	figure "$1.ftrace.frames" "$(frames "$TRACEFS/trace")"
}

# kftrace_rounds MODE: times three runs under kftrace, and saves the figures as MODE.kftrace.
kftrace_rounds() {
	for _ in 1 2 3; do
		put "$KFT/trace" ''
		timed "$1.kftrace" uvm-touch
		kftrace_figures "$1.kftrace"
	done
	figure "$1.kftrace.frames" "$(frames "$KFT/trace")"
}

load_uvm
uvm-touch
for _ in 1 2 3; do
	timed untraced uvm-touch
done

put "$TRACEFS/buffer_size_kb" "$BUFFER_KB"
measure_attach counted
ftrace_attach
ftrace_rounds entry
put "$TRACEFS/options/func_stack_trace" 1
ftrace_rounds stack
put "$TRACEFS/options/func_stack_trace" 0
put "$TRACEFS/current_tracer" function_graph
ftrace_rounds graph
put "$TRACEFS/current_tracer" nop

load_kftrace
put "$KFT/buffer_size_kb" "$BUFFER_KB"
put "$KFT/options/stack" 0
put "$KFT/filter" "$DRIVER"
kftrace_rounds entry
put "$KFT/options/stack" 1
kftrace_rounds stack
put "$KFT/options/stack" 0
put "$KFT/options/graph" 1
kftrace_rounds graph
rmmod kftrace
