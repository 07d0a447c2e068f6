# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading the trace file neither consumes events nor stops tracing. Writing to it clears the events
# and their statistics.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_a
fx chain 1
assert_eq "$(first_arguments)" 0x1
assert_eq "$(events)" "$(events)"
assert_eq "$(dd if="$KFT/trace" bs=7 status=none | sed '/^#/d')" "$(events)" 'small reads'

exec 3<"$KFT/trace"
read -ru 3
fx chain 2
exec 3<&-
assert_eq "$(first_arguments)" '0x1 0x2'

clear_trace
assert_eq "$(events)" ''
assert_eq "$(kft_stat events)" 0
fx chain 3
assert_eq "$(first_arguments)" 0x3
