# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# While the filter changes, each call of a function that stays in it is recorded exactly once. The
# functions that come and go are too many for a single ftrace_ops on an old kernel.
# kernels: newest 5.10
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put options/stack 0
put options/count 1
pin 1
fx every 500 hardirq leaf 3
while [[ ! -e enough ]]; do
	fx leaf 2000
done &
pin 0

for round in 1 2 3; do
	put filter 'fx_leaf acpi_* pci_*'
	assert_ge "$(ftrace_sites)" 1100 "sites in round $round"
	assert_eq "$(ftrace_sites)" "$(grep -vc '^#' "$KFT/functions")" "sites in round $round"
	put filter 'fx_a fx_leaf'
	assert_eq "$(ftrace_sites)" 2 "sites after round $round"
done
: >enough
wait $!
fx stop
assert_ge "$(fx_stat leaf_calls)" 10000
assert_eq "$(awk '$2 == "fx_leaf" { print $1 }' "$KFT/counts")" "$(fx_stat leaf_calls)"
