#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What one traced call costs, for kftrace and its peers, in one boot.
#
#	run.sh [GLOB]...	only these rows of rows.txt, and their references
#
# "make bench" runs this in a guest where a nanosecond is an instruction. On real
# hardware, run it as root after building kftrace and the workload:
#
#	make
#	make -C /lib/modules/$(uname -r)/build M=$PWD/selftests/fixtures KCFLAGS=-g \
#		workload.ko bystander.ko
#	CALLS=10000 CPU=1 selftests/bench/run.sh
set -eu
shopt -s inherit_errexit
export LC_ALL=C

BENCH=$(dirname "$(realpath "$0")")
TRACEFS=/sys/kernel/tracing
CALLS=${CALLS:-1000}
CPU=${CPU:-0}
ROUNDS=5
FRAMES=18

die() {
	echo "bench: $*" >&2
	exit 1
}

usage() {
	echo "bench: $*" >&2
	exit 2
}

[[ $CALLS =~ ^[1-9][0-9]{0,4}$ ]] || usage "CALLS is '$CALLS'; it can be 1 to 99999"
[[ -d /sys/devices/system/cpu/cpu$CPU && $CPU =~ ^[0-9]+$ ]] || usage "there is no CPU '$CPU'"
TOTAL=$((ROUNDS * CALLS))
# A call and its stack take less than half a kilobyte.
RING_KB=$((TOTAL / 2 + 1024))

. "$BENCH/workload.sh"
. "$BENCH/kftrace.sh"
. "$BENCH/ftrace.sh"
. "$BENCH/bpftrace.sh"

# expect WHAT GOT WANT: ends the run unless the two values are equal.
expect() {
	[[ $2 == "$3" ]] || die "$ROW: $1: got $2, want $3"
}

# measure_with COMMAND...: a row's setup calls this to name the command that measures one shape.
# That command sets VALUE to the nanoseconds or the bytes of one round, and fails unless the calls
# were recorded as the row's name says.
measure_with() {
	MEASURE=("$@")
}

# afterwards COMMAND...: runs the command when the row's setup is no longer needed, or the run ends.
# Such commands run in reverse order.
afterwards() {
	UNDO=("${*@Q}" "${UNDO[@]}")
}

undo() {
	local command status=0

	for command in "${UNDO[@]}"; do
		eval "$command" || status=1
	done
	UNDO=()
	return "$status"
}

clean_up() {
	local status=$?

	undo || status=1
	[[ ! -e /proc/workload ]] || rmmod workload || status=1
	rm -rf "$TMP"
	exit "$status"
}

# select_rows GLOB...: sets ROWS to the rows that match, and to those that they are compared with.
select_rows() {
	local all row name reference glob i
	local -A wanted

	mapfile -t all < <(awk -v contexts="${CONTEXTS[*]}" -v machine="$(uname -m)" \
		-f "$BENCH/rows.awk" "$BENCH/rows.txt")
	for glob; do
		name=
		for row in "${all[@]}"; do
			# shellcheck disable=SC2053 # a glob is meant
			[[ ${row%%|*} != $glob ]] || name=${row%%|*} wanted[${row%%|*}]=1
		done
		[[ $name ]] || usage "no row matches '$glob'; there are:$(printf '\n  %s' "${all[@]%%|*}")"
	done
	ROWS=()
	for ((i = ${#all[@]} - 1; i >= 0; i--)); do
		IFS='|' read -r name _ _ reference _ <<<"${all[i]}"
		[[ ${wanted[$name]:-} ]] || continue
		[[ -z $reference ]] || wanted[$reference]=1
		ROWS=("${all[i]}" "${ROWS[@]}")
	done
}

measure_baselines() {
	for SHAPE in "${CONTEXTS[@]}" varied; do
		[[ ${ROWS[*]} == *"|$SHAPE|"* ]] || continue
		ROW="untraced, $SHAPE"
		calibrate_shape
		time_calls
		BASELINE[$SHAPE]=$VALUE
		describe_shape
	done
	for SHAPE in switch work; do
		[[ ${ROWS[*]} == *"|$SHAPE|"* ]] || continue
		time_calls
		BASELINE[$SHAPE]=$VALUE
	done
}

# Prints NAME|REFERENCE|TARGET|LACKS|NOTE|VALUE|BASELINE, for table.awk. Attaching a tracer takes
# far longer than measuring it, so neighbouring rows with the same setup share it.
measure_rows() {
	local row setup attached='' reference target baseline

	for row in "${ROWS[@]}"; do
		IFS='|' read -r ROW SHAPE setup reference target <<<"$row"
		if [[ $setup != "$attached" ]]; then
			undo
			FTRACE='' LACKS='' NOTE='' MEASURE=(false) attached=$setup
			$setup
		fi
		VALUE='' baseline=${BASELINE[$SHAPE]}
		[[ $setup != *_bytes* ]] || baseline=0
		[[ $LACKS ]] || "${MEASURE[@]}"
		echo "$ROW|$reference|$target|$LACKS|$NOTE|$VALUE|$baseline"
	done
	undo
}

declare -A BASELINE
UNDO=()
select_rows "${@:-*}"
((EUID == 0)) || die "loading modules takes root"
[[ ! -d /sys/module/kftrace ]] || die "kftrace is loaded; the baseline needs it gone"
[[ ! -d /sys/module/workload ]] || die "a module called workload is loaded; is another run under way?"
taskset -pc "$CPU" $$ >/dev/null
TMP=$(mktemp -d)
trap clean_up EXIT
load_workload
OTHER_SITES=$(count_sites)
! grep -q '^wl_leaf ' "$TRACEFS/enabled_functions" ||
	die "another tracer is on every function; the baseline needs it off"

echo "Linux $(uname -rm): a function of 3 arguments; median of $ROUNDS rounds of $CALLS calls."
measure_baselines
echo 'Nanoseconds added to a call, or bytes. Under "make bench", a nanosecond is one instruction.'
exec {table}> >(awk -v calls="$CALLS" -f "$BENCH/table.awk")
printer=$!
measure_rows >&"$table"
exec {table}>&-
wait "$printer"
