# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2153 # run.sh sets and reads the variables in capitals
# The benchmark's rows for kftrace. The kftrace command sets each one up, as it would for a user. A
# file of the module is written only for an option that the command lacks, and to empty the ring.

KFT=/sys/kernel/debug/kftrace
KFTRACE_MODULES=${MODULES:-$BENCH/../..}
# Outside a guest, use the command that was built with the module.
[[ ${MODULES:-} ]] || PATH=$BENCH/../../userspace:$PATH

LEAF=wl_leaf:mod:workload
# The start of the first timed call, up to its third argument.
FIRST_CALL='wl_leaf\(0x0, 0xf\w{15}, 0x3'

has_stub() {
	[[ -e $KFTRACE_MODULES/kftrace_stub.ko ]]
}

load_module() {
	[[ ! -d /sys/module/$1 ]] || return 0
	insmod "$KFTRACE_MODULES/$1.ko"
	afterwards rmmod "$1"
}

kftrace_load() {
	! has_stub || load_module kftrace_stub
	load_module kftrace
}

# kftrace_run COMMAND ARGUMENT...: runs kftrace, and shows its messages only if it fails.
kftrace_run() {
	kftrace "$@" 2>"$TMP/messages" || die "$ROW: kftrace $*:"$'\n'"$(<"$TMP/messages")"
}

# kftrace_start [OPTION]...: starts tracing wl_leaf(), with the workload's types.
kftrace_start() {
	local size=()

	kftrace_load
	(($(<"$KFT/buffer_size_kb") >= RING_KB)) || size=(-b "$RING_KB")
	kftrace_run start --debuginfo "$WORKLOAD" "${size[@]}" -l "$LEAF" "$@"
}

# kftrace_without OPTION SETUP...: another row's setup, with that option of the module off.
kftrace_without() {
	kftrace_load
	echo 0 >"$KFT/options/$1"
	"${@:2}"
	expect "options/$1" "$(<"$KFT/options/$1")" 0
}

# kftrace_stats KEY...: prints these statistics on one line.
kftrace_stats() {
	awk -v keys="$*" '
		{ stat[$1] = $2 }
		END {
			count = split(keys, key, " ")
			for (i = 1; i <= count; i++)
				printf "%s%s", stat[key[i]], i < count ? " " : "\n"
		}' "$KFT/stats"
}

# kftrace_stored EVENTS: checks that exactly that many events were stored, and that nothing was
# lost.
kftrace_stored() {
	local keys=(events lost overwritten stacks_shed returns_missed)

	expect "${keys[*]}" "$(kftrace_stats "${keys[@]}")" "$1 0 0 0 0"
}

# kftrace_time EVENTS: times the calls on an empty ring. They must store that many events.
kftrace_time() {
	echo >"$KFT/trace"
	time_calls
	kftrace_stored "$1"
}

kftrace_idle() {
	kftrace_load
	measure_with kftrace_time_idle
}

kftrace_time_idle() {
	kftrace_time 0
	check_sites 0
}

# kftrace_entry [--stack]: entries with their arguments.
kftrace_entry() {
	kftrace_start "$@"
	measure_with kftrace_time_entry "${FIRST_CALL}[,)].*" "$@"
}

kftrace_no_arguments() {
	kftrace_without args kftrace_start
	measure_with kftrace_time_entry 'wl_leaf(\(\))?'
}

# Without a prototype, kftrace records every argument register.
kftrace_all_registers() {
	KFTRACE_TYPES=none kftrace_start
	measure_with kftrace_time_entry "$FIRST_CALL, .*\)"
}

kftrace_field() {
	kftrace_start --arg "$LEAF:item->id"
	measure_with kftrace_time_entry "$FIRST_CALL,.* item->id=(42|0x2a)\)"
}

# kftrace_time_entry CALL [--stack]: times entries, the first of which must match the regex CALL.
kftrace_time_entry() {
	kftrace_time "$TOTAL"
	check_entry "$KFT/trace" "$1 <-wl_parent$"
	(($# == 1)) || check_stacks "$KFT/trace"
}

# kftrace_graph outermost|nested [OPTION]: entries and returns. With "nested", the caller of the
# timed function is traced too.
kftrace_graph() {
	local parent=() calls=$TOTAL indent='  '

	if [[ $1 == nested ]]; then
		parent=(-l wl_parent:mod:workload) calls=$((TOTAL + ROUNDS)) indent='    '
	fi
	kftrace_start --graph "${parent[@]}" "${@:2}"
	measure_with kftrace_time_graph "$calls" "$indent" "${2:-}"
}

# Without the stub, every graph row measures what this one does.
kftrace_graph_not_wrapped() {
	if has_stub; then
		kftrace_graph nested --no-wrap
	else
		LACKS='there is no kftrace_stub.ko'
	fi
}

# check_wrapped CALLS OPTION: all of these calls were wrapped, or none if OPTION is --no-wrap.
check_wrapped() {
	local want="$1 0"

	[[ $2 != --no-wrap ]] || want="0 $1"
	if [[ $2 == --no-wrap || $(kftrace_stats wrapping) == 1 ]]; then
		expect 'calls wrapped, and not' "$(kftrace_stats calls_{,not_}wrapped)" "$want"
	else
		NOTE='not wrapped: the stub is missing, or this kernel does not allow it'
	fi
}

# kftrace_time_graph CALLS INDENT OPTION
kftrace_time_graph() {
	kftrace_time $((2 * $1))
	check_wrapped "$1" "$3"
	check_line "$KFT/trace" "\|$2${FIRST_CALL}[,)]"
	check_line "$KFT/trace" ' us +\|.* = 0x4\b'
	[[ $3 != --stack ]] || check_stacks "$KFT/trace"
}

# The root is the system call. It reaches the two interrupts through irq work and a tasklet.
kftrace_followed() {
	kftrace_start --follow -g wl_write:mod:workload -l 'wl_*irq:mod:workload'
	measure_with kftrace_time_followed
}

kftrace_time_followed() {
	local -A via=([softirq]=tasklet [hardirq]=irq_work)

	echo >"$KFT/trace"
	time_calls
	cat "$KFT/trace" >"$TMP/trace"
	expect 'lost events' "$(kftrace_stats lost overwritten returns_missed)" '0 0 0'
	expect 'calls in the trace' "$(grep -cE 'wl_leaf\(\w+, \w+, 0x3[,)]' "$TMP/trace")" "$TOTAL"
	[[ -z ${via[$SHAPE]:-} ]] || check_line "$TMP/trace" "handoff: start .* via=${via[$SHAPE]} "
}

# kftrace_bystander OPTION: switches or work items that have nothing to do with the root.
kftrace_bystander() {
	kftrace_start "$1" -g wl_root:mod:workload
	measure_with kftrace_time_bystander "+${1#--}"
}

kftrace_time_bystander() {
	check_line "$KFT/filter" "^\\$1$"
	kftrace_time 0
	control_call
	check_line "$KFT/trace" 'wl_leaf\(0x0, 0x0, 0x7[,)]'
}

kftrace_outside_roots() {
	kftrace_start -g wl_root:mod:workload
	measure_with kftrace_time_outside roots 4
}

kftrace_outside_tasks() {
	kftrace_without follow_forks kftrace_start -P $$
	measure_with kftrace_time_outside tasks 1
}

kftrace_condition() {
	kftrace_start --if "$LEAF:tag == 7"
	measure_with kftrace_time_outside condition 1
}

# kftrace_time_outside REASON EVENTS: times calls that must be left out for that reason. It then
# checks that kftrace still records, with a control call that must store that many events.
kftrace_time_outside() {
	kftrace_time 0
	check_line "$KFT/filtered" "^ *$TOTAL +$1 +wl_leaf "
	control_call
	kftrace_stored "$2"
	check_line "$KFT/trace" 'wl_leaf\(0x0, 0x0, 0x7[,)]'
}

kftrace_count() {
	kftrace_load
	measure_with kftrace_time_count
}

# The workload prints its time, and then top prints the counts of its only interval.
kftrace_time_count() {
	kftrace_run top --interval 3600 --json -l "$LEAF" -- \
		bench-calls time "$SHAPE" "${PADDING[$SHAPE]}" "$ROUNDS" "$CALLS" >"$TMP/printed"
	VALUE=$(grep -xE '[0-9]+' "$TMP/printed")
	check_line "$TMP/printed" "\"wl_leaf\".*\"total\":$TOTAL\b"
	kftrace_stored 0
}

# kftrace_sites 100|all: entries, while that many functions are traced. Only the workload has types,
# because reading the whole kernel's takes long.
kftrace_sites() {
	local others='wl_idle_*:mod:workload'

	[[ $1 != all ]] || others='*'
	KFTRACE_TYPES=dwarf kftrace_start -l "$others"
	kftrace_run stop
	NOTE="$(grep -vc '^#' "$KFT/functions") sites"
	measure_with kftrace_time_sites "$1"
}

# Tracing is on only during the rounds, so that the other functions do not fill the ring.
kftrace_time_sites() {
	echo >"$KFT/trace"
	time_calls "$KFT/tracing_on"
	check_other_sites "$1" "$KFT/trace"
	expect 'calls in the trace' \
		"$(grep -cE ': wl_leaf\(\w+, \w+, 0x3[,)].* <-wl_parent$' "$KFT/trace")" "$TOTAL"
}

# kftrace_bytes records|all: the bytes of the entry records alone, or of the ring blocks that hold
# them.
kftrace_bytes() {
	kftrace_no_arguments
	measure_with kftrace_count_bytes "$1"
}

kftrace_count_bytes() {
	kftrace_time_entry 'wl_leaf(\(\))?'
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
