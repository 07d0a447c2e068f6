# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the scripts that run in guests. Those only measure, and awk scripts check their
# figures on the host. Their first argument names a directory under $OUT for the results.
. "$(dirname "$0")/../../harness/lib.sh"

RESULTS=$OUT/$1
DRIVER=:mod:nvidia_uvm
mkdir "$RESULTS"

# figure KEY VALUE: saves one measurement.
figure() {
	echo "$1 $2" >>"$RESULTS/figures"
}

# timed KEY COMMAND...: saves how many microseconds the command takes.
timed() {
	local start=$EPOCHREALTIME

	"${@:2}"
	figure "$1" $((${EPOCHREALTIME/./} - ${start/./}))
}

put() {
	echo "$2" >"$1"
}

# trace_cmd DIR ARGUMENT...: runs the trace-cmd whose packages are unpacked in DIR.
trace_cmd() {
	LD_LIBRARY_PATH=$1/usr/lib/$HOSTTYPE-linux-gnu "$1/usr/bin/trace-cmd" "${@:2}"
}

# load_stub: lets kftrace wrap calls, if kftrace_stub.ko was built for this kernel.
load_stub() {
	[[ -d /sys/module/kftrace_stub || ! -e $MODULES/kftrace_stub.ko ]] ||
		load_fixture kftrace_stub
}

# ftrace_stat KEY: prints one of ftrace's statistics, summed over the CPUs.
ftrace_stat() {
	awk -F ': ' -v key="$1" '$1 == key { sum += $2 } END { print sum }' \
		"$TRACEFS"/per_cpu/*/stats
}

# kftrace_figures KEY: saves how many events the module has stored, and how many events and stacks
# it has lost.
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

# measure_attach KEY: times how long each tracer takes to attach to the driver. kftrace is loaded
# anew each time, so that it has nothing cached.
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
