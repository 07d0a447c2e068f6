# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A reader gets the events that the ring held when it opened the file. If the ring is
# too large to be copied, those that have gone since are marked as overwritten.
# kernels: newest
. "$(dirname "$0")/../fixtures/low_memory.sh"

# count_snapshot: the events and the overwritten events of the snapshot that is open as 3.
count_snapshot() {
	cat <&3 >blocks
	exec 3<&-
	ring-check blocks | cut -d ' ' -f 1,2
}

# open_full KB: fills rings of that size for the most part, with $events.
open_full() {
	put buffer_size_kb "$1"
	clear_trace
	events=$(($1 * 8 / 10))
	fx leaf "$events"
	exec 3<"$KFT/per_cpu/cpu0/snapshot"
}

assert_marked() {
	local seen gone

	read -r seen gone <<<"$(count_snapshot)"
	assert_eq $((seen + gone)) "$events" "$1"
	assert_ge "$gone" 1 "$1"
}

pin 0
trace_fixture ''
trace_large_events

open_full 8192
fx leaf 20000
assert_eq "$(count_snapshot)" "$events 0" 'a ring of the default size'

open_full 16384
cat "$KFT/per_cpu/cpu0/snapshot" >whole
fx leaf 3
clear_trace
dd bs=3000 skip=4000 count=1 status=none <&3 >late
cmp -i 0:12000000 -n 100 late whole
exec 3<&-

open_full 16384
fx leaf 3
assert_eq "$(count_snapshot)" "$events 0" 'a large ring'

open_full 16384
fx leaf 8000
assert_marked 'a ring that is partly overwritten'

open_full 16384
fx leaf 40000
assert_marked 'a ring that has come round twice'

open_full 16384
put buffer_size_kb 64
fx leaf 40000
assert_marked 'a ring that is replaced'
