# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A CPU that comes online is traced, and its events can still be read after it has gone offline.
# kernels: newest 6.12 arm64
. "$(dirname "$0")/../fixtures/fixture.sh"

online=/sys/devices/system/cpu/cpu1/online

echo 0 >"$online"
trace_fixture 'fx_a'
echo 1 >"$online"
pin 1
fx chain 1
pin 0
echo 0 >"$online"
fx chain 2
assert_eq "$(first_arguments)" '0x1 0x2'
echo 1 >"$online"
pin 1
fx chain 3
assert_eq "$(first_arguments)" '0x1 0x2 0x3'
assert_eq "$(kft_stat cpu0_events) $(kft_stat cpu1_events)" '1 2'

# Take a CPU offline while it is writing events and its ring is being read.
put filter fx_leaf
clear_trace
start_ring_reader 1
fx every 2000 hardirq leaf 1
sleep 0.1
pin 0
echo 0 >"$online"
fx stop
kill -TERM $!
wait $!
read -r seen gone _ <counts
assert_ge "$seen" 1
assert_eq "$seen $gone" "$(kft_stat cpu1_events) 0"
assert_eq $(($(kft_stat events) + $(kft_stat lost))) "$(fx_stat leaf_calls)"
