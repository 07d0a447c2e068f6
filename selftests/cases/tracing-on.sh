# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writing 0 to tracing_on pauses the trace, and keeps the rules and the events. Calls during the
# pause are not counted as lost.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_a
assert_eq "$(<"$KFT/tracing_on")" 1
fx chain 1
put tracing_on 0
assert_eq "$(<"$KFT/tracing_on")" 0
fx chain 2
echo fx_args >>"$KFT/filter"
fx args 3
put tracing_on 1
fx chain 4
fx args 5
assert_eq "$(first_arguments)" '0x1 0x4 0x5'
assert_eq "$(kft_stat events) $(kft_stat lost)" '3 0'
