# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Kretprobes are used for at most 4,096 functions. With more, a root's graph still shows every call,
# with nesting that is labelled as inferred. Roots, and functions that are named without a glob,
# keep their real returns.
# needs: kretprobes
# kernels: 6.1 arm64
# timeout: 300
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture '* fx_c' 'fx_a fx_tails'
assert_ge "$(wc -l <"$KFT/functions")" 4097 functions
assert_eq "$(kft_stat returns_hooked)" 3
fx chain 1
fx tail 1
put tracing_on 0
assert_nothing_missed
put filter ''
assert_tree <<'END'
fx_a(0x1) {
  fx_b(0x1) { /* inferred */
    fx_c(0x1); /* = 0x18 */
  } /* fx_b: inferred */
} /* fx_a = 0x1a */
fx_tails(0x1) {
  fx_jump(0x1); /* inferred */
  fx_hop(0x2); /* inferred */
  fx_step(0x3); /* inferred */
  fx_step(0x0); /* inferred */
} /* fx_tails = 0x3 */
END
