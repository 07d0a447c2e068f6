# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# max_graph_depth counts levels from the outermost recorded call. The calls that it leaves out are
# not counted as lost.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_a fx_b fx_c'
put max_graph_depth 1
fx chain 1
put max_graph_depth 2
fx chain 2
assert_tree <<'END'
fx_a(0x1); /* = 0x1a */
fx_a(0x2) {
  fx_b(0x2); /* = 0x1a */
} /* fx_a = 0x1b */
END

put roots fx_b
clear_trace
fx chain 3
chain_tree 3 | sed -n '2,4s/^  //p' | assert_tree
assert_nothing_missed

put roots ''
put max_graph_depth 0
clear_trace
fx chain 4
chain_tree 4 | assert_tree
