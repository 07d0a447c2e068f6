# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace diff" finds each kind of difference in a fixture's request, and none between two runs of
# the same request by other tasks, on other CPUs and in another load of the module.
# needs: btf
# kernels: 6.12
. "$(dirname "$0")/../harness/lib.sh"

# record NAME CPU CHANGE...: records NAME.kft, with a request for each CHANGE.
record() {
	# shellcheck disable=SC2016 # the inner shell expands it
	kftrace record -o "$1.kft" --debuginfo "$MODULES/parting.ko" -l 'pt_*:mod:parting' "${how[@]}" \
		-- taskset -c "$2" sh -c 'for c; do echo "$c" >/sys/module/parting/parameters/run; done' \
		sh "${@:3}"
}

# compare STATUS ARGUMENT...: leaves the JSON in the file json.
compare() {
	local status=0

	kftrace diff --json "${@:2}" >json || status=$?
	assert_eq "$status" "$1" "diff ${*:2}"
}

# Prints the request, kind and function of each difference, and its first value.
differences() {
	jq -r 'select(.type == "difference") | [.path[0].bad.request, .kind, .func,
		(.values[0] // {} | .name, .good, .bad), (select(.failure) | "failure")] |
		map(values) | join(" ")' json
}

changes=(member string null extra missing other result work loop full)
usual=("${changes[@]/*/usual}")
how=(--follow -g pt_request)

load_kftrace
load_fixture parting
record good 0 "${usual[@]}"
rmmod parting
load_fixture named
load_fixture parting
record same 1 "${usual[@]}"
record bad 1 "${changes[@]}"

compare 0 good.kft same.kft
assert_eq "$(jq -c '[.type, .differences, .good.calls, .bad.calls]' json)" '["summary",0,110,110]'

compare 3 --all good.kft bad.kft
differences | sed 's/0x[0-9a-f]\{16\}/ADDRESS/' >found
assert_same found - <<'EOF'
1 argument pt_map range.pages 4 8
2 argument pt_map name one two
3 argument pt_note buffer ADDRESS 0x0
4 extra pt_reset
5 missing pt_flush
6 other pt_reset
7 result pt_reserve $retval 1 2
8 argument pt_kick queue 6 7
10 result pt_reserve $retval 1 -28 failure
10 result pt_commit $retval 0 -5
result pt_request $retval 0 -5
EOF
assert_eq "$(jq -c 'select(.type == "note") | [.kind, .func, .good_rounds, .bad_rounds]' json)" \
	'["loop","pt_ready",3,7]'
assert_eq "$(jq -c 'select(.func == "pt_kick" and .path) | [.path[].bad | .func // .name]' json)" \
	'["pt_request","workqueue pt_work","pt_work"]'

# Without options, the text leads from the first difference to the error.
assert_fails kftrace diff good.kft bad.kft >text
cat text
assert_match "$(<text)" '^The runs first part at another argument of pt_map$'
assert_match "$(<text)" '^A failure that only BAD has begins at another result of pt_reserve$'
assert_match "$(<text)" '^\+ +pt_reserve\(\) = -ENOSPC'

compare 0 --request 9 good.kft bad.kft
compare 3 --request 9 --loops good.kft bad.kft
compare 0 --request 1-3 --no-args good.kft bad.kft
compare 0 --request 1,4 --ignore pt_map:pages -n pt_reset good.kft bad.kft
head -c -1 same.kft >cut.kft
compare 1 good.kft cut.kft
assert_eq "$(jq -c 'select(.type == "summary") | [.differences, .bad.partial]' json)" '[0,true]'
assert_exits 1 'No such file' kftrace diff good.kft absent.kft
assert_exits 1 'nothing to compare' kftrace diff --comm nobody good.kft bad.kft

how=()
record flat-good 0 usual usual
record flat-bad 1 loop missing
compare 3 flat-good.kft flat-bad.kft
assert_eq "$(differences)" 'missing pt_flush'
