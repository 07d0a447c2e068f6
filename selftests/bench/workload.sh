# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2153 # run.sh sets and reads the variables in capitals
# The calls that are measured: wl_leaf() of fixtures/workload.c, timed inside the
# kernel. programs/bench-calls.c makes them, and describes their shapes.

# Printing stacks is slow, so only this many are compared with the survey.
SAMPLE=$((CALLS < 40 ? CALLS : 40))
declare -A DETOUR

# load_module NAME DIR: a guest has its modules in $MODULES instead.
load_module() {
	insmod "${MODULES:-$2}/$1.ko"
}

load_workload() {
	if ! command -v bench-calls >/dev/null; then
		cc -O2 -I "$BENCH/../.." -o "$TMP/bench-calls" "$BENCH/../programs/bench-calls.c"
		PATH=$TMP:$PATH
	fi
	load_module workload "$BENCH/../fixtures"
}

# survey ROUNDS CALLS
survey() {
	bench-calls survey "$SHAPE" "${DETOUR[$SHAPE]}" "$@"
}

# How many frames a system call takes depends on the kernel.
calibrate_shape() {
	local frames calls=200

	[[ $SHAPE == varied ]] || calls=1
	DETOUR[$SHAPE]=8
	for _ in 1 2 3; do
		frames=$(survey 1 $calls)
		frames=$(((${frames%% *} + calls / 2) / calls))
		((frames != FRAMES)) || break
		DETOUR[$SHAPE]=$((DETOUR[$SHAPE] + FRAMES - frames))
	done
}

describe_shape() {
	local found frames in_module least most distinct repeats

	if [[ $SHAPE != varied ]]; then
		found=$(survey 1 1)
		read -r frames in_module _ <<<"$found"
		echo "$SHAPE: one stack of $frames frames, $in_module of them in the module"
		return
	fi
	found=$(survey "$ROUNDS" "$CALLS")
	read -r frames in_module least most distinct repeats <<<"$found"
	expect 'stacks that equal the one before' "$repeats" 0
	echo "varied: $distinct different stacks of $least to $most frames; on average" \
		"$(tenths "$frames") frames, $(tenths "$in_module") of them in the module"
}

# tenths SUM: its mean over all calls.
tenths() {
	local mean=$(((10 * $1 + TOTAL / 2) / TOTAL))

	echo "$((mean / 10)).$((mean % 10))"
}

# time_calls [GATE]: set VALUE to the nanoseconds of the median round, which
# leaves out the round that warms the caches.
time_calls() {
	VALUE=$(bench-calls time "$SHAPE" "${DETOUR[$SHAPE]}" "$ROUNDS" "$CALLS" "$@")
}

# One call that is inside wl_root(), comes from this shell and has 7 as its third
# argument. It shows that a tracer that recorded nothing was at work.
control_call() {
	echo >/proc/workload
}

# check_stacks TRACE: its first stacks, from wl_leaf() on, are as deep as the survey's.
check_stacks() {
	local want

	want=$(survey 1 "$SAMPLE")
	expect "frames in $SAMPLE stacks" "$(awk -v sample="$SAMPLE" '
		$1 != "=>" { inside = 0; if (stacks == sample) exit; next }
		$2 == "wl_leaf" { inside = 1; stacks++ }
		{ frames += inside }
		END { print frames + 0 }' "$1")" "${want%% *}"
}

# check_line TRACE REGEX: one of its first lines matches.
check_line() {
	head -n 60 "$1" >"$TMP/head"
	grep -qE "$2" "$TMP/head" || die "$ROW: no line matches '$2' in:"$'\n'"$(<"$TMP/head")"
}

# check_sites COUNT: so many more functions have a callback than before the run.
check_sites() {
	expect 'sites' $(($(count_sites) - OTHER_SITES)) "$1"
}

# check_other_sites 100|all TRACE: listing all sites is slow, so look for one of the kernel's.
check_other_sites() {
	if [[ $1 != all ]]; then
		check_sites "$1"
	elif ! grep -qE ': vfs_write[( ]' "$2"; then
		die "$ROW: vfs_write is not in the trace"
	fi
}

count_sites() {
	grep -c '^[^[:space:]]' "$TRACEFS/enabled_functions" || true
}
