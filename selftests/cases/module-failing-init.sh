# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A module whose init function fails is traced, keeps its names, and leaves
# its pattern waiting.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
put filter ':mod:tenant_one'
assert_refused 'No such device' load_fixture tenant_one fail=1
assert_eq "$(calls)" 'one_init one_work tenant_twin'
assert_eq "$(lines functions)" '# pending: :mod:tenant_one'

clear_trace
load_fixture tenant_two
load_fixture tenant_one
assert_eq "$(calls)" 'one_init one_work tenant_twin'
