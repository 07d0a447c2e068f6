# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Times each tool's "record" around the command true. The second argument is the directory that
# trace-cmd's packages are unpacked in, and the rest are the rows that run-startup has selected.
. "$(dirname "$0")/guest.sh"

PEER=$2
# Every stock kernel has this driver. It loads quickly, and has almost no trace events, each of which
# would slow trace-cmd down.
MODULE=e1000e
CHILD_FIRST=/proc/sys/kernel/sched_child_runs_first
export KFTRACE_MODULE=$MODULES/kftrace.ko

# recorded KEY REGEX COMMAND...: times the command, whose messages must match REGEX.
recorded() {
	timed "$1" logged "${@:3}"
	assert_match "$(<messages)" "$2" "$1"
}

logged() {
	"$@" >messages 2>&1 || fail "$*:"$'\n'"$(<messages)"
}

# compare ROW TRACER COUNT OPTION...: both tools get these options. COUNT is a regex for how many
# events or bytes they must record.
compare() {
	recorded "$1.peer" "^ +$3 bytes in size" trace_cmd "$PEER" record -p "$2" "${@:4}" true
	put "$TRACEFS/current_tracer" nop
	put "$TRACEFS/set_ftrace_filter" ''
	put "$TRACEFS/set_graph_function" ''

	# This includes loading kftrace, as a user's first recording does.
	recorded "$1.kftrace" "wrote $3 events?" kftrace record "${@:4}" -- true
	rmmod kftrace
	[[ ! -d /sys/module/kftrace_stub ]] || rmmod kftrace_stub
	rm trace.*
}

# The dynamic loader of true calls vfs_read(), but nothing calls the module.
measure() {
	case ${1%+amdgpu} in
	function)	compare "$1" function '[1-9][0-9,]*' -l vfs_read ;;
	root)		compare "$1" function_graph '[1-9][0-9,]*' -g vfs_read ;;
	module)		compare "$1" function '[0-9,]+' -l ":mod:$MODULE" ;;
	esac
}

# load_if_present MODULE: fails only if this kernel has no such module.
load_if_present() {
	[[ ! -d /sys/module/$1 ]] || return 0
	modprobe -qn "$1" || return
	modprobe "$1" || fail "cannot load $1"
}

# A copy in memory keeps the host's file system out of trace-cmd's times.
cp -r "$PEER" peer
PEER=$PWD/peer
touch "$RESULTS/figures"
# On one CPU, true could otherwise end before trace-cmd's recorder has started, and that is an error.
[[ ! -e $CHILD_FIRST ]] || put "$CHILD_FIRST" 1
# An idle guest's clock jumps to its next timer, so a wait for one of the host's files could count as
# seconds. A loop of the lowest priority prevents that.
if (($(nproc) == 1)); then
	chrt -i 0 sh -c 'while :; do :; done' &
	trap 'kill $!' EXIT
fi
has_module=true
load_if_present "$MODULE" || has_module=false
# amdgpu stays loaded, so its rows come last.
for row in $(printf '%s\n' "${@:3}" | sort -s -t + -k 2); do
	[[ $row != module* ]] || $has_module || continue
	[[ $row != *+amdgpu ]] || load_if_present amdgpu || continue
	measure "$row"
done
