# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --arg, --out and --if take C expressions on a function's parameters. The case leaves a recording
# in $OUT for the host case types-portable.
# needs: gcc
# kernels: 6.12 arm64
. "$(dirname "$0")/../fixtures/typed.sh"

# record OPTION...: records the calls of ty_submit() with -2, 3 and 7, into the files trace.kft and
# json.
record() {
	kftrace record --debuginfo "$MODULES/typed.ko" "$@" -- \
		bash -c "$(declare -f submit); submit -2 3 7"
	kftrace report --json >json
}

# arg EXPRESSION JSON: adds an --arg option, and notes the value that it should give.
arg() {
	options+=(--arg "ty_submit:$1")
	echo "$1 $2" >>want
}

load_typed
options=()
arg 'item->serial' 3735928559
arg 'item->delta' -300
arg 'item->mode' 5
arg 'item->bias' -3
arg 'item->owner->id' 4242
arg 'item->owner->name' '"alice"'
arg 'item->ports' '[80,443,8080]'
arg 'item->ports[1]' 443
arg 'item->high' 2
arg 'item->label' '"first"'
arg 'item->state' '"TY_IDLE"'
arg 'item->nobody->id' '"<fault>"'
arg 'item->unmapped->name' '"<fault>"'
arg '*text' 55
arg '*cookie' 1
record -l ty_submit --graph "${options[@]}" --out 'ty_submit:*cookie' \
	--out 'ty_submit:item->state' --out 'ty_submit:*item'
jq -r 'select(.args.number == 7).args | to_entries[4:][] | "\(.key) \(.value | tojson)"' json >got
assert_same got want
assert_eq "$(each entry '[.args.number, .args.text]')" '[-2,"-2"] [3,"3"] [7,"7"]'
assert_eq "$(each exit '[.retval, .out["*cookie", "item->state"]]')" \
	'[-22,998,"TY_BUSY"] [0,1003,"TY_BUSY"] [0,1007,"TY_BUSY"]'
assert_eq "$(each exit 'select(.retval < 0).out["*item"] | [.delta, .bias, .ports, .low, .state]')" \
	'[-300,-3,[80,443,8080],1,"TY_BUSY"]'
kftrace report >"$OUT/types-expressions.txt"
assert_match "$(<"$OUT/types-expressions.txt")" ' ty_submit\(item=0x\w+, number=-2, .*-EINVAL'
install -m 644 trace.kft "$OUT/types-expressions.kft"
cp json "$OUT/types-expressions.json"

record -l ty_submit --if 'ty_submit:number < 5 && item->bias == -3 && item->state == TY_IDLE'
assert_eq "$(each entry .args.number)" '-2 3'

record -g ty_submit -l ty_step --if 'ty_submit:number > item->mode'
assert_eq "$(each entry '[.func, .args.number]')" '["ty_submit",7] ["ty_step",7]'

# The command turns an expression into a fetch spec for the module, so the module's trace file shows
# the value too.
kftrace start --debuginfo "$MODULES/typed.ko" -l ty_submit --arg 'ty_submit:item->owner->id'
submit 7
assert_match "$(events)" 'item->owner->id=4242'

before=$(<"$KFT/filter")
assert_fails kftrace start --debuginfo "$MODULES/typed.ko" -l ty_submit \
	--arg 'ty_submit:item->onwer->id' 2>err
cat err
assert_eq "$(awk '/^ *\^/ { print substr(above, index($0, "^")) } { above = $0 }' err)" \
	'onwer->id' 'from the caret on'
assert_match "$(<err)" '\<owner\>'
assert_eq "$(<"$KFT/filter")" "$before"

assert_match "$(kftrace list --debuginfo "$MODULES/typed.ko" --file typed.c :mod:typed)" \
	'\<ty_step\(int number\)'
