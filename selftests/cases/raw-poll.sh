# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# poll() on a CPU's raw file wakes up for that CPU's events, even for a single one. Reading raw
# consumes the events, and reading snapshot does not.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
cpu=$KFT/per_cpu/cpu1
pin 1
assert_eq "$(poll-file "$cpu/raw" 200)" timeout 'an empty ring'

poll-file "$cpu/raw" 30000 >polled &
wait_until 20 is_asleep $! poll-file
fx leaf 1
wait $!
assert_eq "$(<polled)" readable
assert_eq "$(poll-file "$KFT/per_cpu/cpu0/raw" 200)" timeout 'the other CPU'

assert_eq "$(ring-check "$cpu/snapshot")" '1 0 0 0x1'
assert_eq "$(ring-check "$cpu/raw")" '1 0 0 0x1'
assert_eq "$(poll-file "$cpu/raw" 200)" timeout 'after reading'

# These events continue the block that was already read in part, and fill it.
fx leaf 500
assert_eq "$(poll-file "$cpu/raw" 0)" readable 'a completed block'
assert_eq "$(ring-check "$cpu/raw")" '500 0 0 0x1'
assert_eq "$(events)" ''
