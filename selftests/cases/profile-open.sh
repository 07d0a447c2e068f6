# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "profile" counts the time of a sleeping call until recording stops, though no event follows it.
# The calls of a task that has exited are not open.
# kernels: 6.12
. "$(dirname "$0")/../fixtures/graph.sh"

# row FUNC FILTER [OPTION...]: applies the jq FILTER to that function's rows.
row() {
	kftrace profile --json "${@:3}" | jq -c "select(.func == \"$1\") | $2"
}

uptime_ns() {
	awk '{ printf "%.0f\n", $1 * 1e9 }' /proc/uptime
}

load_fixture fixture
load_kftrace
kftrace start --graph -l fx_recurse -l fx_doomed -l fx_quit -l fx_step
fx exit 5
before=$(uptime_ns)
start_sleeper recurse 2 1
sleep 1
kftrace stop
# The file counts in steps of 10 ms.
longest=$(($(uptime_ns) - before + 10000000))
sleep 1
kftrace dump -o trace.kft
wake_sleeper

kftrace profile | tee table
assert_match "$(<table)" '^# 6 calls of 4 functions, [0-9.]+ s in 3 still open and [0-9.]+ .?s in those'
assert_match "$(<table)" "^# open longest: fx_recurse, for [0-9.]+ s, by .*-$! at "
assert_match "$(<table)" '^# to see the open calls: kftrace report --open$'
assert_eq "$(row fx_recurse "[.open, .total_ns, .open_ns > 1e9, .open_ns < $longest]")" \
	'[3,null,true,true]'
assert_eq "$(row fx_quit '[.calls, .returned, .open_ns]')" '[1,0,0]'
assert_eq "$(row fx_recurse '[.open, .open_ns > 1e9]' --by fx_recurse:arg1 | uniq -c | xargs)" \
	'3 [1,true]'

# A recording ends with its command, here a second after its last event.
kftrace record --graph -l fx_hold -- sh -c 'echo hold 7 >/proc/fixture &
	until grep -q fx_ /proc/$!/stack; do sleep 0.1; done; sleep 1'
fx release
assert_eq "$(row fx_hold '[.open, .open_ns > 1e9]')" '[1,true]'
