# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The filter can name a module before it is loaded, and the module's init function is then traced at
# each load.
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
put filter 'one_*:mod:modload_one'
assert_eq "$(lines functions)" '# pending: one_*:mod:modload_one'

load_fixture modload_one
assert_eq "$(calls)" 'one_init one_work'
assert_match "$(frames)" '^one_init do_one_initcall .* one_work one_init do_one_initcall '
assert_match "$(<"$KFT/functions")" '^one_work \[modload_one\]$'
assert_no_match "$(<"$KFT/functions")" pending

rmmod modload_one
assert_eq "$(lines functions)" '# pending: one_*:mod:modload_one'
load_fixture modload_one
assert_eq "$(calls)" 'one_init one_work one_init one_work'
