# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace start" writes fetches for each selected function that needs them, and for no other, even
# before their module is loaded. The module's trace file then shows the fetched values. Any other
# function records only the registers that its prototype uses.
# needs: gcc
# kernels: 6.1
. "$(dirname "$0")/../fixtures/typed.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko

start() {
	kftrace start --debuginfo "$MODULES/typed.ko" "$@" 2>err || fail "$(<err)"
}

functions_with_fetches() {
	sed -n 's/:mod:typed { exact.*".*//p' "$KFT/filter" | xargs
}

start --arg 'ty_submit:item->owner->name' --out 'ty_submit:*cookie' \
	--if 'ty_submit:number > 7 && item->state == TY_IDLE && item->label == "first"'
assert_eq "$(grep -c waits err)" 1
load_fixture typed
submit 7 8
assert_eq "$(grep -c 'ty_submit(' "$KFT/trace")" 1
assert_match "$(<"$KFT/trace")" 'item->owner->name="alice"'
assert_match "$(<"$KFT/trace")" '\*cookie=1008'

start -l 'ty_*' -l '!ty_write' -n ty_submit
assert_eq "$(head -n 1 "$KFT/filter")" 'ty_*'
assert_eq "$(functions_with_fetches)" ty_many
start -l 'ty_*' -l 'ty_many { args=1 }' -l '!ty_write' -l '!ty_submit' --graph
assert_eq "$(functions_with_fetches)" 'ty_large ty_pair'

start -l ty_step
assert_match "$(<"$KFT/filter")" '^ty_step:mod:typed \{ exact build=\w+ args=1 \}$'
start --trigger call:ty_step
assert_eq "$(<"$KFT/filter")" ''

start -l ty_many
before=$(<"$KFT/filter")
assert_fails kftrace start --debuginfo "$MODULES/typed.ko" --arg 'ty_submit:item->onwer' 2>err
assert_match "$(<err)" "no member 'onwer'; did you mean owner\?"
assert_match "$(<err)" '^ {15}\^$'
assert_eq "$(<"$KFT/filter")" "$before"
kftrace reset
