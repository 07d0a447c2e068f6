# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Hooking returns does not show in stacks. They are exactly the same with the graph on as with it
# off.
. "$(dirname "$0")/../fixtures/graph.sh"

trace_fixture 'fx_a fx_b fx_c'
fx chain 1
flat=$(frames)
assert_match "$flat" ' fx_c fx_b fx_a fx_do_chain fx_job_run '

put options/graph 1
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	# The first round fills the unwinder's cache, and the second uses it.
	for _ in 1 2; do
		clear_trace
		fx chain 1
		chain_tree 1 | assert_tree
		assert_eq "$(frames)" "$flat"
		assert_hooks 3 0
	done

	clear_trace
	fx hardirq chain 1
	assert_match "$(frames)" ' fx_c fx_b fx_a fx_do_chain fx_job_run fx_irq_work '
	assert_no_match "$(frames)" 'trampoline|rethook|kft|ftrace|0x'
	assert_hooks 3 0
done
