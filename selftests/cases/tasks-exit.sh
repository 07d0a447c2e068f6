# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When the only task in the tasks file exits, the file does not become empty and select every task.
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
