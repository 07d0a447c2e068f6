# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A function's return hook is removed and added again while a call of it sleeps. That call's return
# counts as missed. It must not reach the new hook, which is likely to have the old one's address.
# kernels: newest
. "$(dirname "$0")/../fixtures/graph.sh"

# sync_filesystem stays hooked throughout, so that the kernel never tears down all of its return
# hooks.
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
