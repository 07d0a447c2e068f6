# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A module whose init function fails is traced, and its events keep their function names. The
# filter's pattern for it goes on waiting for the next load.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
put filter ':mod:modload_one'
assert_refused 'No such device' load_fixture modload_one fail=1
assert_eq "$(calls)" 'one_init one_work modload_same_name'
assert_eq "$(lines functions)" '# pending: :mod:modload_one'

clear_trace
load_fixture modload_two
load_fixture modload_one
assert_eq "$(calls)" 'one_init one_work modload_same_name'
