# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A call that outlives its hook does not return to a later one, though that is
# likely to lie where the first did.
# kernels: newest
. "$(dirname "$0")/../fixtures/graph.sh"

# Another hook, which stays, keeps the kernel from starting afresh.
graph_fixture 'fx_hold fx_step sync_filesystem'
pin 0
for rounds in 1 2 3; do
	clear_trace
	start_sleeper hold 7
	for _ in $(seq "$rounds"); do
		put filter sync_filesystem
		put filter 'fx_hold fx_step sync_filesystem'
	done
	wake_sleeper
	assert_match "$(tree)" '^fx_hold\(0x7\)'
	assert_no_match "$(tree)" '= 0x7'
	assert_eq "$(kft_stat returns_missed)" 1
done
