# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# %h in the name of a recording becomes the host's name, and "kftrace export" merges the recordings
# of several hosts by the wall clock.
# extended: yes
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

# on HOST COMMAND...: runs the command with that host name.
on() {
	busybox hostname "$1"
	"${@:2}"
}

# events FILTER: applies the jq FILTER to the events of the exported timeline, and prints one line.
events() {
	jq -r ".traceEvents | $1" all.json | paste -sd ' '
}

# wall FILE: prints the time at which fx_a was entered, in nanoseconds since 1970.
wall() {
	kftrace report --json -i "$1" >events
	echo $(($(date +%s%N -d "$(jq -r '.start_wall // empty' events)") +
		$(jq 'select(.type == "entry" and .func == "fx_a").ts' events)))
}

host=$(uname -n)
trap 'busybox hostname "$host"' EXIT
export KFTRACE_MODULE=$MODULES/kftrace.ko
load_fixture fixture

# One process makes the calls of both recordings, so that the two hosts have the same pid in them.
mkfifo ask answer
while read -r _ <ask; do
	echo chain 1 >/proc/fixture
	echo >answer
done &
worker=$!
work='kftrace mark --begin step; echo >ask; read -r _ <answer; kftrace mark --end step'
on alpha kftrace record -g fx_a -l 'fx_[bc]' -o 'trace-%h.kft' -- sh -c "$work"
on beta kftrace record -g fx_a -l 'fx_[bc]' -o 'trace-%h.kft' -- sh -c "$work"
kill "$worker"

kftrace export -i trace-beta.kft -i trace-alpha.kft -o all.json
assert_eq "$(events 'map(select(.ph == "X")) | group_by(.pid)[] | length')" '3 3' slices
assert_eq "$(events '.[] | select(.name == "process_name").args.name |
	select(endswith("-'"$worker"'")) | split(":")[0]')" 'beta alpha'
assert_eq "$(events '.[] | select(.ph == "b").name')" 'step step'
assert_eq "$(events 'map(select(.name == "fx_a").ts * 1000 | round) | .[0] - .[1]')" \
	$(($(wall trace-beta.kft) - $(wall trace-alpha.kft))) 'nanoseconds between the hosts'
assert_eq "$(kftrace export --format folded --weight calls trace-*.kft | paste -sd ' ')" \
	'fx_a 2 fx_a;fx_b 2 fx_a;fx_b;fx_c 2'

kftrace start -l fx_c --trigger call:fx_c
name=$(</proc/self/comm)
printf '"}\\\377</x>' >/proc/self/comm
put marker $'"},{\e\377'
fx chain 1
printf %s "$name" >/proc/self/comm
on a/b kftrace dump -o '%h-%%h-5%.kft'
flat='a_b-%h-5%.kft'
kftrace export -i "$flat" -o all.json
assert_eq "$(events '.[] | select(.cat == "entry") | .ph, .name')" 'i fx_c'
assert_eq "$(events '.[] | select(.cat == "marker").name')" $'"},{\e\\xff'
assert_match "$(events '.[] | select(.cat == "trigger").name')" fx_c
assert_match "$(events '.[] | select(.name == "process_name").args.name')" '^a/b: "\}\\\\xff</x>-'

kftrace export --format folded trace-alpha.kft "$flat" >mixed 2>err
assert_match "$(<err)" 'no durations, so all files are weighted by calls'
assert_eq "$(awk '{ sum += $2 } END { print sum }' mixed)" 4 'calls of a timed and an untimed file'
assert_fails kftrace export --format folded --weight time trace-alpha.kft "$flat"
