# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The command loads and unloads the stub with the module, and --no-wrap is a setting like any other.
# needs: wrap
. "$(dirname "$0")/../fixtures/fixture.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko
STUB=/sys/module/kftrace_stub
load_fixture fixture

assert_fails kftrace start -l fx_typo
[[ ! -e $STUB ]] || fail 'a refused start left the stub loaded'

insmod "$KFTRACE_MODULE"
kftrace start -l fx_a
[[ ! -e $STUB ]] || fail 'the stub was loaded though no return was wanted'
kftrace start --graph -l fx_a
[[ -e $STUB ]] || fail 'the stub was not loaded'
assert_match "$(kftrace doctor)" '^ok +returns +calls are wrapped'

kftrace record --graph --no-wrap -l fx_a -- cat "$KFT/options/wrap" >during
assert_eq "$(<during) $(<"$KFT/options/wrap")" '0 1'
kftrace start --graph --no-wrap -l fx_a
assert_match "$(kftrace doctor)" '^warn +returns +options/wrap is 0'
assert_match "$(kftrace monitor <<<info)" '^calls are not wrapped'
kftrace reset
assert_eq "$(<"$KFT/options/wrap")" 1
