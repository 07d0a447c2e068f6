# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With every function of the kernel in the filter, each call beneath a root has its real return.
# needs: gcc
# kernels: 6.1 arm64
# timeout: 300
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture '*' 'fx_a fx_tails'
assert_ge "$(kft_stat returns_hooked)" 15000
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	clear_trace
	fx chain 1
	fx tail 1
	{
		chain_tree 1
		tail_tree
	} | assert_tree
	assert_hooks $((8 - 2 * wrap)) 0
	assert_nothing_missed
done
