# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2153 # run.sh sets and reads the variables in capitals
# Makes and checks the calls that the benchmark measures. They are calls of wl_leaf() in
# fixtures/workload.c, timed inside the kernel. programs/bench-calls.c starts them, and describes
# their shapes.

# Printing stacks is slow, so check_stacks looks at only this many.
SAMPLE=$((CALLS < 40 ? CALLS : 40))
WORKLOAD=${MODULES:-$BENCH/../fixtures}/workload.ko
CONTEXTS=(task spinlock irqsoff softirq hardirq)
declare -A PADDING
# The first three flags of an event in each shape, which ftrace and kftrace print alike.
declare -A FLAGS=([task]='\..\.' [spinlock]='\..\.' [varied]='\..\.' [irqsoff]='d.\.'
	[softirq]='..s' [hardirq]='d.h')

load_workload() {
	if ! command -v bench-calls >/dev/null; then
		cc -O2 -I "$BENCH/../.." -o "$TMP/bench-calls" "$BENCH/../programs/bench-calls.c"
		PATH=$TMP:$PATH
	fi
	insmod "$WORKLOAD"
}

# survey ROUNDS CALLS: prints figures on the stacks that these calls have, in the order that
# bench-calls.c gives.
survey() {
	bench-calls survey "$SHAPE" "${PADDING[$SHAPE]}" "$@"
}

# Adjusts PADDING until the stacks have FRAMES frames. The system call's own share of them depends on
# the kernel, and an interrupt on arm64 has more than that without any padding.
calibrate_shape() {
	local frames padding calls=200

	[[ $SHAPE == varied ]] || calls=1
	PADDING[$SHAPE]=8
	for _ in 1 2 3; do
		frames=$(survey 1 $calls)
		frames=$(((${frames%% *} + calls / 2) / calls))
		((frames != FRAMES)) || break
		padding=$((PADDING[$SHAPE] + FRAMES - frames))
		PADDING[$SHAPE]=$((padding > 0 ? padding : 0))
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

# tenths SUM: prints SUM divided by the number of calls, with one decimal.
tenths() {
	local mean=$(((10 * $1 + TOTAL / 2) / TOTAL))

	echo "$((mean / 10)).$((mean % 10))"
}

# time_calls [GATE]: sets VALUE to the nanoseconds of the median round, so the slow first round does
# not count. If the file GATE is given, it holds 1 only while the rounds run.
time_calls() {
	if [[ $SHAPE == @(switch|work) ]]; then
		VALUE=$(time_bystander | sort -n | sed -n "$((ROUNDS / 2 + 1))p")
		return
	fi
	VALUE=$(bench-calls time "$SHAPE" "${PADDING[$SHAPE]}" "$ROUNDS" "$CALLS" "$@")
}

# Prints the nanoseconds of each round of switches or work items, from fixtures/bystander.c.
time_bystander() {
	local run=/sys/module/bystander/parameters/run round

	insmod "${WORKLOAD%/*}/bystander.ko"
	for ((round = 0; round < ROUNDS; round++)); do
		echo "$SHAPE $CALLS" >$run
		cat $run
	done
	rmmod bystander
}

# Makes one call that no row's filter leaves out: it is inside wl_root(), comes from this shell, and
# has 7 as its third argument. It proves that a tracer which recorded nothing else was attached.
control_call() {
	echo >/proc/workload
}

# check_stacks TRACE: the first stacks in that file, counted from wl_leaf(), are as deep as the
# kernel's own unwinder finds them to be.
check_stacks() {
	local want

	want=$(survey 1 "$SAMPLE")
	expect "frames in $SAMPLE stacks" "$(awk -v sample="$SAMPLE" '
		$1 != "=>" { inside = 0; if (stacks == sample) exit; next }
		$2 == "wl_leaf" { inside = 1; stacks++ }
		{ frames += inside }
		END { print frames + 0 }' "$1")" "${want%% *}"
}

# check_line TRACE REGEX: one of the first lines of that file matches REGEX.
check_line() {
	head -n 60 "$1" >"$TMP/head"
	grep -qE "$2" "$TMP/head" || die "$ROW: no line matches '$2' in:"$'\n'"$(<"$TMP/head")"
}

# check_entry TRACE REGEX: one of the first events matches REGEX, and has this shape's flags.
check_entry() {
	check_line "$1" "\] ${FLAGS[$SHAPE]}.*: $2"
}

# check_sites COUNT: that many more functions have an ftrace callback than before the run.
check_sites() {
	expect 'sites' $(($(count_sites) - OTHER_SITES)) "$1"
}

# check_other_sites 100|all TRACE: that many functions are traced. Listing all sites is slow, so for
# "all" it is enough that one of the kernel's functions is in the trace.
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
