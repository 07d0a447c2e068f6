# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --trigger takes a condition in C, "kftrace record" keeps the events that lead up to the trigger,
# and "kftrace mark" writes markers.
# needs: gcc
# kernels: newest
# extended: yes
# timeout: 300
. "$(dirname "$0")/../fixtures/typed.sh"

load_typed
types=(--debuginfo "$MODULES/typed.ko")

# record TRIGGER SCRIPT: records a bash script. The events are left in the file json, and the
# messages in err.
record() {
	kftrace record -b 64 "${types[@]}" --trigger "$1" -- \
		bash -c "$(declare -f submit); $2" >/dev/null 2>err || fail "$(<err)"
	cat err
	kftrace report --json >json
}

record 'call:ty_submit stop if number == 7' 'submit 3 7 9'
assert_match "$(<err)" 'a trigger fired: call:ty_submit'
assert_eq "$(each entry '[.args.number, .args.text]')" '[3,"3"] [7,"7"]'
assert_eq "$(each trigger '[.regs.si // .regs.x1, .regs.r15 // .regs.x20]')" '["0x7",null]'
pid=$(each trigger .pid)
assert_match "$(<err)" "pid $pid is stopped"
assert_match "$(<"/proc/$pid/status")" 'State:.T'
kill -KILL "$pid"
assert_eq "$(cat "$KFT"/{triggers,frozen,tracing_on})" 1

record error:ty_submit 'submit 3 -2 7'
assert_match "$(<err)" 'fired: error:ty_submit.*s32'
assert_eq "$(each entry .args.number)" '3 -2'

record 'call:ty_submit if number < 0' 'submit {1..4000}'
assert_match "$(<err)" 'no trigger fired'
assert_match "$(each entry .args.number)" ' 3999 4000$'
assert_match "$(<err)" 'events overwritten'

assert_fails kftrace start "${types[@]}" --trigger error:ty_many 2>err
assert_match "$(<err)" 'returns void'
assert_fails kftrace start "${types[@]}" --trigger 'call:ty_submit if numbre' 2>err
assert_match "$(<err)" numbre

kftrace start --trigger 'marker:the*'
kftrace mark --begin copy
kftrace mark --span 1.5us on gpu
kftrace mark 'E|copy'
kftrace mark the end
kftrace dump --json >json
assert_eq "$(each marker '[.kind, .name, .duration_ns]')" \
	'["begin","copy",null] ["span","on gpu",1500] ["end","copy",null] ["text",null,null]'
assert_eq "$(<"$KFT/tracing_on")" 0
kftrace start
kftrace mark the second
assert_match "$(<"$KFT/frozen")" 'marker:the'
kftrace reset
assert_eq "$(cat "$KFT"/{triggers,frozen,tracing_on})" 1
