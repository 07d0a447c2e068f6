# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2153 # run.sh sets and reads the variables in capitals
# The benchmark's rows for ftrace's function tracers and for kprobe events.

# Creates an ftrace instance for this row, so that the machine's own trace is left alone.
ftrace_instance() {
	FTRACE=$TRACEFS/instances/kftrace-bench
	mkdir "$FTRACE"
	afterwards rmdir "$FTRACE"
	echo "$RING_KB" >"$FTRACE/per_cpu/cpu$CPU/buffer_size_kb"
	echo 1 >"$FTRACE/tracing_on"
}

put() {
	echo "$2" >"$1"
}

append() {
	echo "$2" >>"$1"
}

# borrow FILE VALUE: writes VALUE to FILE, and puts the old value back afterwards.
borrow() {
	local old

	old=$(<"$1")
	# ftrace prints an empty list as a comment, and an unused ring's size as "7 (expanded:
	# 1408)".
	[[ $old != '#'* ]] || old=
	old=${old#*expanded: }
	afterwards put "$1" "${old%)}"
	put "$1" "$2"
}

# Uses ftrace's top level in place of an instance. An older kernel has function_graph only there.
ftrace_top_level() {
	FTRACE=$TRACEFS
	if [[ $(<"$FTRACE/current_tracer") != nop || $(<"$FTRACE/set_ftrace_filter") != '#'* ||
	      $(<"$FTRACE/set_event") || $(ftrace_stat entries '*') != 0 ]]; then
		LACKS="ftrace's top level is in use"
		return
	fi
	borrow "$FTRACE/per_cpu/cpu$CPU/buffer_size_kb" "$RING_KB"
	borrow "$FTRACE/tracing_on" 1
}

# ftrace_start TRACER FILTER [OPTION]...: starts that tracer. Of the options that add to its cost,
# only the given ones are on.
ftrace_start() {
	local option options=(func_stack_trace func-args)

	[[ $1 == function ]] || options=(funcgraph-args)
	[[ $FTRACE ]] || ftrace_instance
	grep -qw "$1" "$FTRACE/available_tracers" || ftrace_top_level
	for option in "${@:3}"; do
		[[ -e $TRACEFS/options/$option ]] || LACKS="this kernel has no $option"
	done
	[[ -z $LACKS ]] || return 0

	[[ -z $2 ]] || borrow "$FTRACE/set_ftrace_filter" "$2"
	borrow "$FTRACE/current_tracer" "$1"
	# Some options are shared by all instances, so they have to be put back afterwards.
	for option in "${options[@]}"; do
		[[ -e $FTRACE/options/$option ]] || continue
		borrow "$FTRACE/options/$option" "$([[ " ${*:3} " == *" $option "* ]] && echo 1 || echo 0)"
	done
}

# ftrace_stat KEY [CPU-GLOB]: prints that statistic, for the benchmark's CPU or summed over the
# given ones.
ftrace_stat() {
	# shellcheck disable=SC2086 # a glob is meant
	awk -v key="$1:" '$1 == key { sum += $2 } END { print sum }' \
		"$FTRACE"/per_cpu/cpu${2:-$CPU}/stats
}

ftrace_stored() {
	expect records "$(ftrace_stat entries)" "$1"
}

# ftrace_time RECORDS: times the calls on an empty ring. They must store that many records.
ftrace_time() {
	: >"$FTRACE/trace"
	time_calls
	ftrace_stored "$1"
}

# ftrace_entry [func-args|func_stack_trace]: the function tracer, with that option on.
ftrace_entry() {
	ftrace_start function wl_leaf "$@"
	measure_with ftrace_time_entry "${1:-}"
}

# ftrace_time_entry OPTION
ftrace_time_entry() {
	local arguments=''

	if [[ $1 == func_stack_trace ]]; then
		# ftrace stores a stack as a second record.
		ftrace_time $((2 * TOTAL))
		check_stacks "$FTRACE/trace"
	else
		ftrace_time "$TOTAL"
	fi
	[[ $1 != func-args ]] || arguments='\(.*\)'
	check_entry "$FTRACE/trace" "wl_leaf$arguments <-wl_parent$"
}

# ftrace_graph outermost|nested [funcgraph-args]: function_graph. With "nested", the caller of the
# timed function is traced too.
ftrace_graph() {
	local filter=wl_leaf calls=$TOTAL indent='  '

	[[ $1 != nested ]] || filter='wl_leaf wl_parent' calls=$((TOTAL + ROUNDS)) indent='    '
	ftrace_start function_graph "$filter" "${@:2}"
	measure_with ftrace_time_graph "$calls" "$indent"
}

# ftrace_time_graph CALLS INDENT
ftrace_time_graph() {
	ftrace_time $((2 * $1))
	check_line "$FTRACE/trace" " us +\|${2}wl_leaf.*\(.*\);"
}

ftrace_outside_roots() {
	if [[ $(<"$TRACEFS/set_graph_function") != '#'* ]] ||
	   grep -qsx function_graph "$TRACEFS"/{,instances/*/}current_tracer; then
		LACKS='set_graph_function, which instances share, is in use'
		return
	fi
	borrow "$TRACEFS/set_graph_function" wl_root
	ftrace_start function_graph 'wl_leaf wl_root'
	measure_with ftrace_time_outside 4
}

ftrace_outside_tasks() {
	ftrace_instance
	echo 0 >"$FTRACE/options/function-fork"
	echo $$ >"$FTRACE/set_ftrace_pid"
	ftrace_start function wl_leaf
	measure_with ftrace_time_outside 1
}

# ftrace_time_outside RECORDS: times calls that the tracer must leave out. It then checks that the
# tracer is attached, with a control call that must store that many records.
ftrace_time_outside() {
	ftrace_time 0
	control_call
	ftrace_stored "$1"
	check_line "$FTRACE/trace" wl_leaf
}

# ftrace_sites 100|all: the function tracer on that many functions.
ftrace_sites() {
	ftrace_instance
	echo 0 >"$FTRACE/tracing_on"
	ftrace_start function "$([[ $1 == all ]] || echo 'wl_leaf wl_idle_*')"
	measure_with ftrace_time_sites "$1"
}

ftrace_time_sites() {
	: >"$FTRACE/trace"
	time_calls "$FTRACE/tracing_on"
	check_other_sites "$1" "$FTRACE/per_cpu/cpu$CPU/trace"
	expect 'calls in the trace' \
		"$(grep -c ': wl_leaf <-wl_parent$' "$FTRACE/per_cpu/cpu$CPU/trace")" "$TOTAL"
}

# ftrace_bytes records|all: the bytes of the records alone, or of the ring pages that hold them.
ftrace_bytes() {
	ftrace_start function wl_leaf
	measure_with ftrace_count_bytes "$1"
}

# A page has a header of 16 bytes, whose third word is the length of its records.
ftrace_count_bytes() {
	local page

	ftrace_time_entry ''
	page=$(awk -F '[:;]' '/ data;/ { print $4 + $6 }' "$TRACEFS/events/header_page")
	echo 0 >"$FTRACE/tracing_on"
	# dd fails with EAGAIN once the ring is empty.
	dd if="$FTRACE/per_cpu/cpu$CPU/trace_pipe_raw" of="$TMP/pages" bs="$page" iflag=nonblock \
		2>/dev/null || true
	ftrace_stored 0
	VALUE=$(od -An -v -tu4 -w"$page" "$TMP/pages" |
		awk -v what="$1" -v page="$page" -v rounds="$ROUNDS" '
		{ bytes["records"] += $3; bytes["all"] = (NR - 1) * page + 16 + $3 }
		END { print bytes[what] / rounds }')
}

# kprobe_start FETCH FILTER: enables a kprobe event that records three arguments and FETCH, if they
# pass FILTER. Either may be empty.
kprobe_start() {
	local event=kftrace_bench/leaf

	if [[ ! -e $TRACEFS/kprobe_events ]]; then
		LACKS='this kernel has no kprobe events'
		return
	fi
	append "$TRACEFS/kprobe_events" "p:$event workload:wl_leaf a=\$arg1 b=\$arg2 c=\$arg3 $1"
	afterwards append "$TRACEFS/kprobe_events" "-:$event"
	ftrace_instance
	[[ -z $2 ]] || echo "$2" >"$FTRACE/events/$event/filter"
	borrow "$FTRACE/events/$event/enable" 1
}

kprobe_entry() {
	kprobe_start '' ''
	measure_with kprobe_time ''
}

kprobe_field() {
	kprobe_start "id=+8(\$arg2):u64" ''
	measure_with kprobe_time ' id=42'
}

# kprobe_time TEXT: times a kprobe event, which must show TEXT after the arguments.
kprobe_time() {
	ftrace_time "$TOTAL"
	check_line "$FTRACE/trace" "wl_leaf.* a=0x0 b=0xf\w{15} c=0x3$1$"
}

kprobe_condition() {
	kprobe_start '' 'c == 7'
	measure_with ftrace_time_outside 1
}
