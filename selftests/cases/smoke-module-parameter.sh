# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace's module parameter "filter" starts the trace at load, and a mistake in it makes the load
# fail.
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
assert_refused 'Invalid parameters' load_kftrace filter=fx_no_such_function
[[ ! -e $KFT ]] || fail "a failed load left its files behind"

load_kftrace filter=fx_a,fx_c
fx chain 1
assert_eq "$(calls)" 'fx_a fx_c'
assert_eq "$(lines filter)" fx_a,fx_c
