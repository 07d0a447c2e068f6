# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2153 # run.sh sets and reads the variables in capitals
# The rows of ftrace's function tracers and of kprobe events.

# An instance leaves the machine's own trace alone.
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

# borrow FILE VALUE: until the row ends.
borrow() {
	local old

	old=$(<"$1")
	# An empty list reads as a comment, and an unused ring as "7 (expanded: 1408)".
	[[ $old != '#'* ]] || old=
	old=${old#*expanded: }
	afterwards put "$1" "${old%)}"
	put "$1" "$2"
}

# An older kernel has function_graph only at the top level.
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

# ftrace_start TRACER FILTER [OPTION]...: of the options that cost, only these are on.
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
	# Instances share some options, so these would outlast ours.
	for option in "${options[@]}"; do
		[[ -e $FTRACE/options/$option ]] || continue
		borrow "$FTRACE/options/$option" "$([[ " ${*:3} " == *" $option "* ]] && echo 1 || echo 0)"
	done
}

# ftrace_stat KEY [CPU-GLOB]
ftrace_stat() {
	# shellcheck disable=SC2086 # a glob is meant
	awk -v key="$1:" '$1 == key { sum += $2 } END { print sum }' \
		"$FTRACE"/per_cpu/cpu${2:-$CPU}/stats
}

ftrace_stored() {
	expect records "$(ftrace_stat entries)" "$1"
}

# ftrace_entry [func-args|func_stack_trace]
# shellcheck disable=SC2120 # rows.txt passes them
ftrace_entry() {
	local arguments=''

	ftrace_start function wl_leaf "$@"
	[[ -z $LACKS ]] || return 0
	time_calls
	if [[ $* == func_stack_trace ]]; then
		# A stack is a record of its own.
		ftrace_stored $((2 * TOTAL))
		check_stacks "$FTRACE/trace"
	else
		ftrace_stored "$TOTAL"
	fi
	[[ $* != func-args ]] || arguments='\(.*\)'
	check_line "$FTRACE/trace" ": wl_leaf$arguments <-wl_parent$"
}

# ftrace_graph outermost|nested [funcgraph-args]
ftrace_graph() {
	local filter=wl_leaf calls=$TOTAL indent='  '

	[[ $1 != nested ]] || filter='wl_leaf wl_parent' calls=$((TOTAL + ROUNDS)) indent='    '
	ftrace_start function_graph "$filter" "${@:2}"
	[[ -z $LACKS ]] || return 0
	time_calls
	ftrace_stored $((2 * calls))
	check_line "$FTRACE/trace" " us +\|${indent}wl_leaf.*\(.*\);"
}

ftrace_outside_roots() {
	if [[ $(<"$TRACEFS/set_graph_function") != '#'* ]] ||
	   grep -qsx function_graph "$TRACEFS"/{,instances/*/}current_tracer; then
		LACKS='set_graph_function, which instances share, is in use'
		return
	fi
	borrow "$TRACEFS/set_graph_function" wl_root
	ftrace_start function_graph 'wl_leaf wl_root'
	[[ -z $LACKS ]] || return 0
	ftrace_outside 4
}

ftrace_outside_tasks() {
	ftrace_instance
	echo 0 >"$FTRACE/options/function-fork"
	echo $$ >"$FTRACE/set_ftrace_pid"
	ftrace_start function wl_leaf
	ftrace_outside 1
}

# ftrace_outside RECORDS: what the control call leaves.
ftrace_outside() {
	time_calls
	ftrace_stored 0
	control_call
	ftrace_stored "$1"
	check_line "$FTRACE/trace" wl_leaf
}

# ftrace_sites 100|all
ftrace_sites() {
	ftrace_instance
	echo 0 >"$FTRACE/tracing_on"
	ftrace_start function "$([[ $1 == all ]] || echo 'wl_leaf wl_idle_*')"
	time_calls "$FTRACE/tracing_on"
	check_other_sites "$1" "$FTRACE/per_cpu/cpu$CPU/trace"
	expect 'calls in the trace' \
		"$(grep -c ': wl_leaf <-wl_parent$' "$FTRACE/per_cpu/cpu$CPU/trace")" "$TOTAL"
}

# ftrace_bytes records|all: as kftrace_bytes. A page has a head of 16 bytes,
# whose third word holds the length of its records.
ftrace_bytes() {
	local page

	ftrace_entry
	page=$(awk -F '[:;]' '/ data;/ { print $4 + $6 }' "$TRACEFS/events/header_page")
	echo 0 >"$FTRACE/tracing_on"
	# An empty ring ends the copy with EAGAIN.
	dd if="$FTRACE/per_cpu/cpu$CPU/trace_pipe_raw" of="$TMP/pages" bs="$page" iflag=nonblock \
		2>/dev/null || true
	ftrace_stored 0
	VALUE=$(od -An -v -tu4 -w"$page" "$TMP/pages" |
		awk -v what="$1" -v page="$page" -v rounds="$ROUNDS" '
		{ bytes["records"] += $3; bytes["all"] = (NR - 1) * page + 16 + $3 }
		END { print bytes[what] / rounds }')
}

# kprobe_start [FILTER]
kprobe_start() {
	local event=kftrace_bench/leaf

	if [[ ! -e $TRACEFS/kprobe_events ]]; then
		LACKS='this kernel has no kprobe events'
		return
	fi
	append "$TRACEFS/kprobe_events" "p:$event workload:wl_leaf a=\$arg1 b=\$arg2 c=\$arg3"
	afterwards append "$TRACEFS/kprobe_events" "-:$event"
	ftrace_instance
	(($# == 0)) || echo "$1" >"$FTRACE/events/$event/filter"
	borrow "$FTRACE/events/$event/enable" 1
}

kprobe_entry() {
	kprobe_start
	[[ -z $LACKS ]] || return 0
	time_calls
	ftrace_stored "$TOTAL"
	check_line "$FTRACE/trace" 'wl_leaf.* a=0x0 b=0xf{16} c=0x3$'
}

kprobe_outside() {
	kprobe_start 'c == 7'
	[[ $LACKS ]] || ftrace_outside 1
}
