# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A million calls go into a tiny ring whose reader is stopped. Every one is either read or counted
# as lost, with options/overwrite on and off.
# kernels: 6.12 arm64
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put options/stack 0
put buffer_size_kb 16
pin 0

for overwrite in 0 1; do
	put options/overwrite "$overwrite"
	clear_trace
	start_ring_reader 0
	kill -STOP $!
	fx leaf 1000000
	kill -TERM $!
	kill -CONT $!
	wait -f $!

	read -r seen gone misplaced _ <counts
	assert_eq $((seen + gone)) 1000000 "overwrite $overwrite: read and lost"
	assert_ge "$seen" 50
	assert_le "$seen" 1000
	assert_eq "$misplaced" 0 'events that a gap does not account for'
	assert_eq $(($(kft_stat lost) + $(kft_stat overwritten))) "$gone" stats
	assert_eq $(($(kft_stat events) + $(kft_stat lost))) 1000000 stats
	causes=(lost_full overwritten)
	assert_eq "$(kft_stat "${causes[overwrite]}")" "$gone" cause
done
