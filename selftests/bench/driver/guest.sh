# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What both guests of "run" share. They only measure: the host judges.
# The first argument names a directory under $OUT for all that they leave.
. "$(dirname "$0")/../../harness/lib.sh"

RESULTS=$OUT/$1
DRIVER=:mod:nvidia_uvm
mkdir "$RESULTS"

# figure KEY VALUE
figure() {
	echo "$1 $2" >>"$RESULTS/figures"
}

# timed KEY COMMAND...: the figure is in microseconds.
timed() {
	local start=$EPOCHREALTIME

	"${@:2}"
	figure "$1" $((${EPOCHREALTIME/./} - ${start/./}))
}

# put FILE TEXT
put() {
	echo "$2" >"$1"
}

# ftrace_stat KEY: summed over the CPUs.
ftrace_stat() {
	awk -F ': ' -v key="$1" '$1 == key { sum += $2 } END { print sum }' \
		"$TRACEFS"/per_cpu/*/stats
}

# kftrace_figures KEY: what the module has stored, and all that it has not.
kftrace_figures() {
	figure "$1.events" "$(kft_stat events)"
	figure "$1.lost" $(($(kft_stat lost) + $(kft_stat overwritten) + $(kft_stat stacks_shed)))
}

ftrace_attach() {
	put "$TRACEFS/set_ftrace_filter" "$DRIVER"
	put "$TRACEFS/current_tracer" function
}

hooked_sites() {
	grep -c '\[nvidia_uvm\]' "$TRACEFS/enabled_functions"
}

# measure_attach KEY: kftrace is loaded anew each time, so that it has nothing cached.
measure_attach() {
	for _ in 1 2 3; do
		timed "$1.ftrace" ftrace_attach
		figure "$1.ftrace.sites" "$(hooked_sites)"
		put "$TRACEFS/current_tracer" nop
		put "$TRACEFS/set_ftrace_filter" ''

		timed "$1.load" load_kftrace
		timed "$1.kftrace" put "$KFT/filter" "$DRIVER"
		figure "$1.kftrace.sites" "$(hooked_sites)"
		rmmod kftrace
	done
}
