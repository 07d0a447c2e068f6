#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What one traced call costs, for kftrace and its peers, in one boot.
#
# "make bench" runs this in a guest where a nanosecond is an instruction. On real
# hardware, run it as root after building kftrace.ko and selftests/fixtures:
#
#	make module && make -C /lib/modules/$(uname -r)/build M=$PWD/selftests/fixtures
#	CALLS=10000 taskset -c 1 selftests/bench/run.sh
set -eu

BENCH=$(dirname "$(realpath "$0")")
CALLS=${CALLS:-1000}
ROUNDS=5
FRAMES=18

. "$BENCH/workload.sh"
. "$BENCH/kftrace.sh"
. "$BENCH/ftrace.sh"

# NAME|TRACER|MODE|the row that it is compared with. The first is the baseline.
# A tracer is three functions, each given the mode: TRACER_start, TRACER_check,
# which fails unless all calls were recorded in that mode, and TRACER_stop.
ROWS=(
	'untraced|none||'
	'ftrace function|ftrace|entry|'
	'ftrace func_stack_trace|ftrace|stack|'
	'kftrace loaded and idle|kftrace|idle|'
	'kftrace entry|kftrace|entry|ftrace function'
	'kftrace entry, arguments|kftrace|args|ftrace function'
	'kftrace entry, arguments, stack|kftrace|stack|ftrace func_stack_trace'
)

die() {
	echo "bench: $*" >&2
	exit 1
}

# expect WHAT GOT WANT
expect() {
	[[ $2 == "$3" ]] || die "$1: got $2, want $3"
}

none_start() {
	:
}

none_check() {
	expect 'callbacks on fx_leaf' \
		"$(grep -c '^fx_leaf ' "$TRACEFS/enabled_functions")" 0
}

none_stop() {
	:
}

clean_up() {
	[[ -z $running ]] || "${running}_stop"
	rmmod fixture
}

# Prints NAME|REFERENCE|nanoseconds a round, for each row.
measure_rows() {
	local row name tracer mode reference time

	running=
	load_module fixture "$BENCH/../fixtures"
	trap clean_up EXIT

	running=kftrace
	calibrate_depth
	for row in "${ROWS[@]}"; do
		IFS='|' read -r name tracer mode reference <<<"$row"
		running=$tracer
		"${tracer}_start" "$mode"
		time=$(median_round)
		"${tracer}_check" "$mode"
		"${tracer}_stop"
		running=
		echo "$name|$reference|$time"
	done
}

print_table() {
	echo "Linux $(uname -rm): a function of 3 arguments, $FRAMES frames deep;" \
		"median of $ROUNDS rounds of $CALLS calls."
	echo "Nanoseconds a call. Under \"make bench\", a nanosecond is one instruction."
	awk -F '|' -v calls="$CALLS" '
	BEGIN { printf "\n%-32s %9s %9s  %s\n", "", "total", "added", "ratio of added" }
	NR == 1 { baseline = $3 }
	{
		added[$1] = $3 - baseline
		printf "%-32s %9.1f %9.1f", $1, $3 / calls, added[$1] / calls
		if ($2)
			printf "  %.3f of %s", added[$1] / added[$2], $2
		print ""
	}'
}

shopt -s inherit_errexit
((EUID == 0)) || die "loading modules takes root"
[[ ! -d /sys/module/kftrace ]] || die "kftrace is loaded; the baseline needs it gone"
results=$(measure_rows)
print_table <<<"$results"
