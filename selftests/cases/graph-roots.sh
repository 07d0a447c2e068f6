# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With roots, the filter's functions are traced only inside a call of a root, whether the graph is
# on or off. A root need not be in the filter, and notrace overrides it.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_a fx_c fx_step' fx_b
fx chain 1
fx tail 1
assert_tree <<'END'
fx_b(0x1) {
  fx_c(0x1); /* = 0x18 */
} /* fx_b = 0x19 */
END

put options/graph 0
clear_trace
fx chain 1
fx tail 1
fx chain 2
assert_eq "$(calls)" 'fx_b fx_c fx_b fx_c'

put options/graph 1
echo fx_a >>"$KFT/roots"
clear_trace
fx chain 3
chain_tree 3 | assert_tree

put notrace 'fx_a fx_b'
clear_trace
fx chain 4
assert_eq "$(events)" '' 'with the roots in notrace'

put notrace ''
put filter ''
fx chain 5
assert_eq "$(events)" '' 'with an empty filter'
assert_eq "$(ftrace_sites)" 0 'sites attached'
