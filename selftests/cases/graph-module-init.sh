# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A root can be named before its module is loaded, and it can be the module's init function. It is
# traced at each load, including one that fails.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_c *:mod:modload_one' one_init:mod:modload_one
assert_match "$(<"$KFT/functions")" '^# pending: one_init:mod:modload_one$'
fx chain 1
assert_eq "$(events)" '' 'while the root waits'

load_fixture modload_one
rmmod modload_one
assert_fails load_fixture modload_one fail=1
load_fixture modload_one

# These functions take no arguments, and only one_init() returns a value, 0 or -ENODEV. Remove the
# other values, which are whatever the registers held.
tree | sed -E 's/\(.*\)//; /one_init/!s/ ?= 0x\w+//; s/0x(f{8})?ffffffed/-19/' >found
for result in 0x0 -19 0x0; do
	cat <<END
one_init {
  one_work {
    modload_same_name; /* */
  } /* one_work */
} /* one_init = $result */
END
done >wanted
assert_same found wanted
assert_nothing_missed
