# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A million calls go into a tiny ring while another CPU reads it. Every one is either read intact or
# counted as lost, with options/overwrite on and off.
# kernels: 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put options/stack 0
put buffer_size_kb 32
pin 0

for overwrite in 0 1; do
	put options/overwrite "$overwrite"
	clear_trace
	start_ring_reader 0 taskset -c 1
	fx leaf 1000000
	kill -TERM $!
	wait $!

	read -r seen gone misplaced _ <counts
	assert_eq $((seen + gone)) 1000000 "overwrite $overwrite: read and lost"
	assert_ge "$seen" 600 'more than the ring holds at once'
	assert_eq "$misplaced" 0 'events that a gap does not account for'
	assert_eq $(($(kft_stat lost) + $(kft_stat overwritten))) "$gone" stats
done
