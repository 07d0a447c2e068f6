# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace record" measures its cost for a call, and that leaves no mark on the recording, the
# settings or an earlier trace. The unit tests check the arithmetic.
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
load_kftrace
at_load=$(control_files)

# A busy machine may give no figure, so this is tried until there is one.
measured() {
	kftrace record -b 64 "$@" -- sh -c 'echo chain 1 >/proc/fixture' 2>err || fail "$(<err)"
	grep -q '^kftrace: tracing adds' err
}

wait_until 60 measured -l fx_a
assert_match "$(<err)" '^kftrace: tracing adds about [0-9]+ ns to a call$'
assert_match "$(<err)" '^kftrace: wrote 1 event .* 0 lost$'
assert_eq "$(wc -l <err)" 2

wait_until 60 measured --graph --no-wrap -l 'fx_[ab]'
assert_match "$(<err)" "adds about [0-9]+ ns to a call, [0-9]+ ns of it to the call's own duration$"
assert_eq "$(kftrace profile --json | jq -r .func | sort | xargs)" 'fx_a fx_b'
assert_eq "$(kftrace profile --json | jq 'select(.tracer_ns > .total_ns)')" ''
assert_eq "$(control_files)" "$at_load"

assert_fails kftrace record -l fx_typo -- true
assert_eq "$(control_files)" "$at_load"
assert_eq "$(events) $(kft_stat events)" ' 0'

kftrace start -l fx_b
fx chain 1
assert_fails kftrace record -l fx_typo -- true
assert_eq "$(calls)" fx_b
assert_fails measured -l fx_a
