# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2153 # run.sh sets and reads the variables in capitals
# The benchmark's rows for kftrace.

KFT=/sys/kernel/debug/kftrace

kftrace_load() {
	load_module kftrace "$BENCH/../.."
	afterwards rmmod kftrace
}

# kftrace_start FILTER [OPTION]...: starts tracing, with the given options on and the others off.
kftrace_start() {
	local option

	[[ -d $KFT ]] || kftrace_load
	(($(<"$KFT/buffer_size_kb") >= RING_KB)) || echo "$RING_KB" >"$KFT/buffer_size_kb"
	for option in args stack graph count; do
		if [[ " ${*:2} " == *" $option "* ]]; then echo 1; else echo 0; fi \
			>"$KFT/options/$option"
	done
	echo "$1" >"$KFT/filter"
}

# kftrace_stat KEY: prints that statistic for the CPU that the benchmark runs on.
kftrace_stat() {
	awk -v key="cpu${CPU}_$1" '$1 == key { print $2 }' "$KFT/stats"
}

# kftrace_stored EVENTS: checks that exactly that many events were stored, and that nothing was
# lost.
kftrace_stored() {
	expect 'events, lost, overwritten, stacks shed, returns missed' "$(awk '
		{ stat[$1] = $2 }
		END { print stat["events"], stat["lost"], stat["overwritten"], stat["stacks_shed"],
			    stat["returns_missed"] }' "$KFT/stats")" "$1 0 0 0 0"
}

LEAF_RULE=wl_leaf:mod:workload
THREE_ARGUMENTS='wl_leaf\(0x0, 0xf{16}, 0x3\)'

kftrace_idle() {
	kftrace_load
	time_calls
	kftrace_stored 0
	check_sites 0
}

# kftrace_entry 0|3|all [stack]: times entry events with that many arguments.
kftrace_entry() {
	local line

	case $1 in
	0)	kftrace_start "$LEAF_RULE"; line=wl_leaf ;;
	3)	kftrace_start "$LEAF_RULE { args=3 }" args "${@:2}"; line=$THREE_ARGUMENTS ;;
	all)	kftrace_start "$LEAF_RULE" args "${@:2}"; line='wl_leaf\(0x0, 0xf{16}, 0x3, .*\)' ;;
	esac
	time_calls
	kftrace_stored "$TOTAL"
	check_line "$KFT/trace" ": $line <-wl_parent$"
	(($# == 1)) || check_stacks "$KFT/trace"
}

# kftrace_graph outermost|nested [stack]: times a graph. With "nested", the caller of the timed
# function is traced too.
kftrace_graph() {
	local filter="$LEAF_RULE { args=3 }" calls=$TOTAL indent='  '

	if [[ $1 == nested ]]; then
		filter+=$'\nwl_parent:mod:workload' calls=$((TOTAL + ROUNDS)) indent='    '
	fi
	kftrace_start "$filter" args graph "${@:2}"
	time_calls
	kftrace_stored $((2 * calls))
	check_line "$KFT/trace" "\|$indent$THREE_ARGUMENTS"
	check_line "$KFT/trace" ' us +\|.* = 0x4 \*/'
	(($# == 1)) || check_stacks "$KFT/trace"
}

# kftrace_slow_path COMMAND...: runs another row's command with the fast paths switched off.
kftrace_slow_path() {
	kftrace_load
	echo 0 >"$KFT/options/fast_path"
	"$@"
}

# kftrace_outside roots|tasks|condition: times calls that are left out by that kind of filter.
kftrace_outside() {
	local condition='' events=1

	kftrace_load
	case $1 in
	roots)
		echo wl_root:mod:workload >"$KFT/roots"
		events=4 ;;
	tasks)
		echo 0 >"$KFT/options/follow_forks"
		echo "pid $$" >"$KFT/tasks" ;;
	condition)
		condition="if \$arg3 == 7" ;;
	esac
	# Measure roots with the graph on, because ftrace has roots only in function_graph.
	kftrace_start "$LEAF_RULE { args=3 $condition }" args "$([[ $1 != roots ]] || echo graph)"
	time_calls
	kftrace_stored 0
	control_call
	kftrace_stored "$events"
	check_line "$KFT/trace" 'wl_leaf\(0x0, 0x0, 0x7\)'
}

kftrace_count() {
	kftrace_start "$LEAF_RULE" count
	time_calls
	kftrace_stored 0
	expect counts "$(awk '{ print $1, $2 }' "$KFT/counts")" "$TOTAL wl_leaf"
}

# kftrace_sites 100|all: times the calls while that many functions are traced. Tracing is on only
# during the rounds, so that the other functions do not fill the ring.
kftrace_sites() {
	local others='wl_idle_*:mod:workload'

	[[ $1 != all ]] || others='*'
	kftrace_load
	echo 0 >"$KFT/tracing_on"
	kftrace_start "$others"$'\n'"$LEAF_RULE { args=3 }" args
	time_calls "$KFT/tracing_on"
	NOTE="$(grep -vc '^#' "$KFT/functions") sites"
	check_other_sites "$1" "$KFT/trace"
	expect 'calls in the trace' \
		"$(grep -cE ': wl_leaf\(\w+, \w+, 0x3\) <-wl_parent$' "$KFT/trace")" "$TOTAL"
}

# kftrace_bytes records|all: measures the bytes of the entry records alone, or of the ring blocks
# that hold them.
kftrace_bytes() {
	kftrace_entry 0
	VALUE=$(od -An -v -tu2 -w8192 "$KFT/per_cpu/cpu$CPU/snapshot" |
		awk -v what="$1" -v total="$TOTAL" -v rounds="$ROUNDS" '
		{
			# In a block of uapi/kftrace.h, $4 is head_size and $7 is used. A record of
			# type 16 is an entry.
			for (at = $4; at < $7; at += size) {
				size = 4 * int($(at / 2 + 1) / 256)
				if (!size)
					exit 1
				if ($(at / 2 + 1) % 256 == 16) {
					entries++
					bytes["records"] += size
				}
			}
			bytes["all"] = (NR - 1) * 8192 + $7
		}
		END { print bytes[what] / rounds; exit entries != total }') ||
		die "$ROW: the ring's blocks do not hold $TOTAL entries"
}
