# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On most CPUs the kernel replaces retpolines with shorter instructions. The stub's return address
# is still recognised then, so tail calls share its frame and it shows as nobody's caller.
# needs: x86 gcc
# kernels: 6.12 newest
# append: spectre_v2=off
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_tails fx_jump fx_hop fx_step'
put options/stack 1
fx tail 1
tail_tree | assert_tree
assert_hooks 3 0
assert_match "$(frames)" ' fx_hop fx_tails fx_do_tail '
assert_no_match "$(frames)" 'kftrace_stub|0x'
