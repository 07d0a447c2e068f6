# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Rings that take 65% of the available memory can be read by every reader with only a few MiB more.
# "kftrace record" restores such a size afterwards, and leaves its events in the ring if it cannot
# save them.
# kernels: 6.12
# append: mem=512M
# timeout: 600
# extended: yes
. "$(dirname "$0")/../fixtures/low_memory.sh"

fill_rings() {
	local cpu

	for cpu in 0 1; do
		(pin "$cpu" && fx leaf "$size")
	done
}

load_fixture fixture
load_kftrace buffer_size_kb=16
size=$(($(available_kb) * 65 / 100 / 2 / 8 * 8))
put buffer_size_kb "$size"
trace_large_events
fill_rings
held=$(($(kft_stat events) - $(kft_stat overwritten)))
assert_ge "$held" $((size * 2 * 8 / 10)) 'events in the rings'

before=$(available_kb)
exec 3<"$KFT/trace" 4<"$KFT/per_cpu/cpu0/snapshot"
assert_le $((before - $(available_kb))) 8192 'KiB that two readers take'
assert_match "$(head -n 20 <&3)" ' fx_leaf\('
assert_eq "$(wc -c <&4)" $((size * 1024)) 'bytes of a snapshot'
exec 3<&- 4<&-

kftrace dump -o large.kft
assert_eq "$(kftrace profile --json large.kft | jq 'select(.func == "fx_leaf").calls')" "$held"

kftrace record -b 64 -l fx_a -- true
assert_eq "$(<"$KFT/buffer_size_kb")" "$size" 'the size after record'

# The disk fills up while record is waiting for its trigger. The events take several pages, so they
# cannot fit in the one that the file already has.
mkdir disk
mount -t tmpfs -o size=256k tmpfs disk
trap 'umount disk' EXIT
echo earlier >disk/trace.kft
assert_fails kftrace record -b 2048 -l fx_leaf --trigger call:fx_a -o disk/trace.kft -- sh -c \
	'cat /dev/zero >disk/filler 2>/dev/null; echo leaf 24000 >/proc/fixture
	echo chain 1 >/proc/fixture' 2>err
assert_match "$(<err)" 'the ring keeps the events'
assert_eq "$(cat disk/trace*)" earlier
assert_fails kftrace dump -o disk/trace.kft
assert_eq "$(cat disk/trace*)" earlier
kftrace dump -o saved.kft
assert_eq "$(kftrace report --json saved.kft | jq -r '.func // empty' | uniq -c | xargs)" \
	'24000 fx_leaf 2 fx_a'
