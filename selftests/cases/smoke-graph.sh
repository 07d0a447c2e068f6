# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With options/graph, calls are shown nested, each with its task, arguments, duration and return
# value. The stub and the kretprobe give the same graph, in every context.
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_a fx_b fx_c'
pin 1
for wrap in 0 1; do
	put options/wrap "$wrap"
	clear_trace
	fx chain 1
	assert_tree <<'END'
fx_a(0x1) {
  fx_b(0x1) {
    fx_c(0x1); /* = 0x18 */
  } /* fx_b = 0x19 */
} /* fx_a = 0x1a */
END
	assert_match "$(events)" "^  1\) +\S+-$$ +\| . [0-9.]+ us +\|      fx_c\(0x1, 0xb, 0xc, "
	assert_ge "$(duration_ns 'fx_b =')" "$(duration_ns 'fx_c(')"
	assert_ge "$(duration_ns 'fx_a =')" "$(duration_ns 'fx_b =')"
	assert_hooks 3 0
	assert_nothing_missed

	clear_trace
	for context in task noirq nobh softirq hardirq; do
		fx "$context" chain 0xffffffffffffffd1
	done
	for level in '' '' '' softirq irq; do
		chain_tree -47 | sed "1s|$|${level:+ /* $level */}|"
	done | assert_tree
	assert_hooks 15 0
	assert_nothing_missed
done
