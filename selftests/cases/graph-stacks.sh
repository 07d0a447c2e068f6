# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Hooked returns leave no mark on stacks: they read c, b, a and on, exactly as
# with the graph off.
. "$(dirname "$0")/../fixtures/graph.sh"

trace_fixture 'fx_a fx_b fx_c'
fx chain 1
flat=$(frames)
assert_match "$flat" ' fx_c fx_b fx_a fx_do_chain fx_job_run '

put options/graph 1
# The second round finds the unwinder's cache filled.
for _ in 1 2; do
	clear_trace
	fx chain 1
	chain_tree 1 | assert_tree
	assert_eq "$(frames)" "$flat"
done

clear_trace
fx hardirq chain 1
assert_match "$(frames)" ' fx_c fx_b fx_a fx_do_chain fx_job_run fx_irq_work '
assert_no_match "$(frames)" 'trampoline|rethook|kft|ftrace|0x'
