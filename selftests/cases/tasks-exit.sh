# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When the only selected task exits, the others stay unselected.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_a
mkfifo go
(read -r <go && fx chain 1) &
put tasks "pid $!"
echo >go
wait $!
fx chain 2
(fx chain 3)
assert_eq "$(first_arguments)" 0x1
