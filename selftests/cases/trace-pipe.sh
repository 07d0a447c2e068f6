# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A read of trace_pipe waits for events and returns each of them once. A waiting reader can be
# killed.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

piped() {
	[[ $(first_arguments piped) == "$1" ]]
}

trace_fixture fx_a
fx chain 1
cat "$KFT/trace_pipe" >piped &
reader=$!
wait_until 20 piped 0x1
wait_until 20 is_asleep "$reader" cat

fx hardirq chain 2
wait_until 20 piped '0x1 0x2'
assert_match "$(frames piped)" '^fx_a fx_do_chain .* fx_a fx_do_chain '
assert_eq "$(events)" '' 'left in trace'

wait_until 20 is_asleep "$reader" cat
kill -TERM "$reader"
status=0
wait "$reader" || status=$?
assert_eq "$status" 143

fx chain 3
assert_eq "$(first_arguments)" 0x3
