# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A task, softirqs, interrupts and NMIs write to one ring while another CPU reads it. No event is
# torn, and each is either read or counted as lost.
# kernels: newest 6.12 arm64
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put buffer_size_kb 512
pin 0
contexts=(softirq hardirq)
[[ $HOSTTYPE != x86_64 ]] || contexts+=(nmi)

for overwrite in 0 1; do
	put options/overwrite "$overwrite"
	clear_trace
	before=$(fx_stat leaf_calls)
	start_ring_reader 0 taskset -c 1

	# The periods differ, so that each interrupt level sometimes lands inside each of the
	# others.
	period=1700
	for context in "${contexts[@]}"; do
		fx every $((period += 130)) "$context" leaf 2
	done
	fx leaf 30000
	# Wait, so that every level has run even if the task finished quickly.
	sleep 0.2
	fx stop
	kill -TERM $!
	wait $!

	read -r seen gone _ levels <counts
	assert_eq $((seen + gone)) $(($(fx_stat leaf_calls) - before)) "overwrite $overwrite"
	assert_eq $((levels)) $(((2 << ${#contexts[@]}) - 1)) 'levels seen'
	assert_eq "$(kft_stat lost_nested)" 0 'lost by nesting'
done
