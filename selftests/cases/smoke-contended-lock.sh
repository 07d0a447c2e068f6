# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On Linux 5.10 the kretprobe takes a spinlock, which all CPUs share. They can contend for it while
# the code that waits for a spinlock is in the graph too.
# Only an arm64 guest runs its CPUs at the same time under emulation.
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture ''
put options/wrap 0
put filter 'fx_leaf *spin*'
(pin 0 && fx leaf 50000) &
(pin 1 && fx leaf 50000)
wait $!
assert_ge "$(kft_stat calls_not_wrapped)" 100000
assert_eq "$(kft_stat returns_missed)" 0
