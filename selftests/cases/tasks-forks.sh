# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With options/follow_forks, the descendants of a selected task are selected too.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

# Calls fx_a(1) from this shell, fx_a(2) from its child and fx_a(3) from its grandchild.
family() {
	clear_trace
	fx chain 1
	(
		fx chain 2
		fx chain 3 &
		wait $!
	)
}

trace_fixture fx_a
put options/follow_forks 0
put tasks "pid $$"
family
assert_eq "$(first_arguments)" 0x1

put options/follow_forks 1
family
assert_eq "$(first_arguments)" '0x1 0x2 0x3'
