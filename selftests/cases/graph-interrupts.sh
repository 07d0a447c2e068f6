# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The calls of an interrupt are not part of the graph of the root that it interrupts. A root that is
# called inside an interrupt gets a graph of its own.
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_step fx_a fx_b fx_c' fx_host
fx interrupted 7
hold_tree 7 | sed s/fx_hold/fx_host/ >host
assert_tree <host

echo fx_a >>"$KFT/roots"
clear_trace
fx interrupted 7
{
	head -n 2 host
	chain_tree 0x100 | sed '1s|$| /* irq */|'
	chain_tree 0x200 | sed '1s|$| /* softirq */|'
	tail -n 2 host
} | assert_tree
assert_nothing_missed

if [[ $HOSTTYPE == x86_64 ]]; then
	clear_trace
	fx nmi chain 1
	assert_tree <<'END'
fx_a(0x1) { /* inferred */ /* nmi */
  fx_b(0x1) { /* inferred */
    fx_c(0x1) { /* inferred */
    } /* fx_c: inferred */
  } /* fx_b: inferred */
} /* fx_a: inferred */
END
fi
