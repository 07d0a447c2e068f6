# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace report" still reads a recording of each version of the file format, and explains what is
# wrong with any other input.
# kernels: none
. "$(dirname "$0")/../harness/lib.sh"

# refused STATUS MESSAGE ARGUMENT...: report fails with that status and that message.
refused() {
	assert_exits "$1" "$2" kftrace report "${@:3}"
}

# values FILTER [OPTION...]: applies the jq FILTER to report's JSON, and prints the results on one
# line.
values() {
	kftrace report --json "${@:2}" | jq -r "$1" | xargs
}

cp "$TOP/selftests/recordings/format-1.kft" trace.kft
assert_eq "$(kftrace report --json | wc -l)" 80 'a header and the events'
assert_eq "$(values 'select(.type == "exit").retval' -l fx_recurse)" '0x0 0x1 0x2 0x3'
assert_eq "$(values 'select(.type == "entry").args.arg1' -l fx_a)" '0x1 0x100 0x200'
assert_eq "$(values 'select(.type == "entry").level' -l fx_a)" '0 2 1'
assert_eq "$(values '(.stack // [])[:3][].func' -l fx_c | cut -d ' ' -f -3)" 'fx_c fx_b fx_a'
assert_eq "$(values 'select(.type == "marker").text')" 'half way'
assert_eq "$(values '.func // empty' -l 'fx_spin fx_c' --slower-than 3ms)" fx_spin
assert_match "$(kftrace report)" '\} /\* fx_doomed: no return recorded \*/$'
assert_eq "$(kftrace report 2>&1 >/dev/null | grep -c 'raw registers')" 1 'notes on types'
assert_eq "$(kftrace report --raw 2>&1 >/dev/null)" ''
assert_no_match "$(kftrace report)" $'\e'
assert_match "$(kftrace report --color always)" $'\e'

typed=$TOP/selftests/recordings/format-1-types.kft
assert_eq "$(values 'select(.type == "entry").args.number' -i "$typed")" '-2 3 7'
assert_eq "$(values '.errno // empty' -i "$typed")" EINVAL
assert_eq "$(values '.out["*cookie"] // empty' -i "$typed")" '998 1003 1007'
assert_eq "$(values '.out["item->state"] // empty' -i "$typed")" 'TY_BUSY TY_BUSY TY_BUSY'

echo text >text
: >empty
refused 1 'not a kftrace recording' -i text
refused 1 'is empty' -i empty
refused 1 'cannot open missing' -i missing
refused 1 'is a directory' -i .
refused 1 'is a pipe' -i <(:)
refused 2 "'50': expected a number and one of" --slower-than 50
refused 2 'is before --from' --from 2s --to 1s

# A time that report has printed selects that event, in every reader.
ts=$(values 'select(.type == "entry").ts' -l fx_recurse | cut -d ' ' -f 2)
stamp=$(kftrace report --flat --from "$ts" --to "$ts" | grep -oE '[0-9]+\.[0-9]{6}:')
for time in "$ts" "${ts}ns" "$stamp" "${stamp%:}" "${stamp%:}s"; do
	period=(--from "$time" --to "$time")
	assert_eq "$(values 'select(.type == "entry").ts' "${period[@]}")" "$ts" "$time"
	assert_match "$(kftrace export --format folded --weight calls "${period[@]}")" \
		'^fx_recurse;fx_recurse 1$'
	assert_eq "$(kftrace profile --json "${period[@]}" | jq 'select(.func).calls')" 1
done
for verb in report profile graph 'export -o late.svg'; do
	# shellcheck disable=SC2086 # the verb has its options
	assert_fails kftrace $verb --from 1000s 2>err >/dev/null
	assert_match "$(<err)" '--from 1000s is after the end of the trace'
done
assert_fails test -e late.svg
refused 1 'before the start of the trace' --to 0.000001
refused 2 'expected a number and one of' --from 1.5.2
assert_match "$(kftrace report --from 0.5 2>&1)" 'a time since the start has a unit'
assert_eq "$(kftrace report --json --from 0 --to 1000.000000s)" "$(kftrace report --json)"

head -c -10 trace.kft >cut.kft
kftrace report cut.kft >text 2>err
assert_eq "$(grep -vE '\(cut\)$|lost about here' text)" "$(kftrace report)" 'a file without its trailer'
assert_match "$(<text)" '^CPU:1 \[LOST EVENTS\] \(cut\)$'
assert_match "$(<err)" 'cut off'

# A recording of the fixture handoffs.ko, made with --follow, has blocks of version 2.
followed=$TOP/selftests/recordings/format-2-follow.kft
assert_eq "$(kftrace report "$followed" | grep -c '/\* request [0-9]* \*/$')" 9 requests
assert_match "$(kftrace report --request 3 "$followed")" 'workqueue ho_shared: joined request 2,'
assert_match "$(kftrace report --request 6 "$followed")" 'itself: 86 more rounds'
