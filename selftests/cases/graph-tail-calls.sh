# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A tail call is nested in the function that jumped to it, and both get a return. The next call is
# shown at the right depth.
# needs: gcc
. "$(dirname "$0")/../fixtures/graph.sh"

trace_fixture fx_step
fx tail 1
assert_match "$(frames)" '^fx_step fx_tails ' 'the fixture must make real tail calls'

put options/graph 1
put filter 'fx_tails fx_jump fx_hop fx_step'
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	clear_trace
	fx tail 1
	tail_tree | assert_tree
	# The two tail calls share the stub's frame with fx_jump().
	assert_hooks $((5 - 2 * wrap)) 0
	assert_match "$(frames)" ' fx_hop fx_tails fx_do_tail '
	assert_no_match "$(frames)" 'trampoline|rethook|kftrace_stub|0x'
done

put roots fx_jump
put options/graph 0
clear_trace
fx tail 1
assert_eq "$(calls)" 'fx_jump fx_hop fx_step'
assert_nothing_missed
