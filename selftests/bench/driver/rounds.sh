# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Times runs of uvm-touch under the tracer that faults.sh or graph.sh has attached.
. "$(dirname "$0")/guest.sh"

# shellcheck disable=SC2034 # for the scripts that source this
BUFFER_KB=32768

# The first run is not timed, because it fills the driver's caches.
untraced_rounds() {
	uvm-touch
	for _ in 1 2 3; do
		timed untraced uvm-touch
	done
}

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
