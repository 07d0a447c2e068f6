# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A CPU still comes online if there is no memory for its ring. Its events are counted and marked as
# lost until it gets a ring.
# kernels: newest
# append: maxcpus=1
# extended: yes
. "$(dirname "$0")/../fixtures/low_memory.sh"

online=/sys/devices/system/cpu/cpu1/online

on_second_cpu() {
	(pin 1 && fx "$@")
}

load_fixture fixture
load_kftrace buffer_size_kb=100000
put options/stack 0
put filter 'fx_leaf fx_a'
leave_available 80
echo 1 >"$online"
assert_match "$(dmesg)" 'no memory for the ring of CPU 1'
on_second_cpu leaf 7
put options/graph 1
on_second_cpu leaf 3
put options/graph 0
assert_eq "$(kft_stat events) $(kft_stat lost) $(kft_stat cpu1_lost_no_ring)" '0 10 10'
assert_eq "$(events)" 'CPU:1 [LOST 10 EVENTS] (no_ring)'

rm hog/file
echo 0 >"$online"
echo 1 >"$online"
on_second_cpu chain 5
assert_eq "$(events | head -n 1)" 'CPU:1 [LOST 10 EVENTS] (no_ring)'
assert_eq "$(first_arguments) $(kft_stat lost)" '0x5 10'

# Writing a new buffer_size_kb also gives such a CPU a ring.
echo 0 >"$online"
rmmod kftrace
load_kftrace buffer_size_kb=100000 filter=fx_a
leave_available 80
echo 1 >"$online"
on_second_cpu chain 6
assert_eq "$(kft_stat lost_no_ring)" 1
put buffer_size_kb 64
on_second_cpu chain 7
assert_eq "$(first_arguments) $(kft_stat lost)" '0x7 0'
