# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A reader of a snapshot gets the events that the ring held when the file was opened. A ring that is
# too large to copy is read in place, and the events that were overwritten meanwhile are marked so.
# kernels: newest
. "$(dirname "$0")/../fixtures/low_memory.sh"

# Reads the snapshot that is open on descriptor 3, and prints how many events it has and how many it
# marks as overwritten.
count_snapshot() {
	cat <&3 >blocks
	exec 3<&-
	ring-check blocks | cut -d ' ' -f 1,2
}

# open_full KB: fills most of a ring of that size, sets $events to the number of calls, and opens
# the ring's snapshot on descriptor 3.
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
