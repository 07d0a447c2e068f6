# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With options/count, calls are counted exactly and no event is stored. The counts survive a change
# of the rules, and the unloading of the counted function's module.
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put options/count 1
taskset 1 bash -c 'echo leaf 1000 >/proc/fixture'
taskset 2 bash -c 'echo hardirq leaf 200 >/proc/fixture'
fx softirq leaf 30
assert_eq "$(lines counts)" '1230 fx_leaf [fixture]'
assert_match "$(<"$KFT/trace")" '^# options/count is on'

# shellcheck disable=SC2016 # the module reads it
echo 'fx_c { if $arg1 == 7 }' ':mod:modload_one' >>"$KFT/filter"
fx chain 7
fx chain 8
fx leaf 4
assert_eq "$(lines counts)" '1 fx_c [fixture],1234 fx_leaf [fixture]'

put counts ''
load_fixture modload_one
rmmod modload_one
assert_match "$(<"$KFT/counts")" '^1 \w+ \[modload_one\]$'

put counts ''
put options/graph 1
put filter 'fx_leaf fx_c'
put roots fx_b
fx leaf 5
fx chain 1
assert_eq "$(lines counts)" '1 fx_b [fixture],1 fx_c [fixture]' 'inside a root'
assert_eq "$(kft_stat events) $(kft_stat lost)" '0 0'

put tracing_on 0
fx chain 1
put tracing_on 1
put tasks 'comm nobody'
fx chain 1
put tasks ''
put options/count 0
fx chain 1
assert_eq "$(lines counts)" '1 fx_b [fixture],1 fx_c [fixture]' 'when not counting'
assert_eq "$(kft_stat events)" 4
