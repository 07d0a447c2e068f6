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
clear_trace
fx tail 1
assert_tree <<'END'
fx_tails(0x1) {
  fx_jump(0x1) {
    fx_hop(0x2) {
      fx_step(0x3); /* = 0x3 */
    } /* fx_hop = 0x3 */
  } /* fx_jump = 0x3 */
  fx_step(0x0); /* = 0x0 */
} /* fx_tails = 0x3 */
END
assert_match "$(frames)" ' fx_hop fx_tails fx_do_tail '
assert_no_match "$(frames)" 'trampoline|rethook|0x'

put roots fx_jump
put options/graph 0
clear_trace
fx tail 1
assert_eq "$(calls)" 'fx_jump fx_hop fx_step'
assert_nothing_missed
