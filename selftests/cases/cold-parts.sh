# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# GCC moves a function's unlikely code to a cold part, which has a symbol of its own. Every view
# shows and counts a call from that part as a call from the function itself.
# needs: x86 gcc
# kernels: 6.1 newest
. "$(dirname "$0")/../fixtures/fixture.sh"

run=/sys/module/cold/parameters/run
debuginfo=(--debuginfo "$MODULES/cold.ko")

line_of() {
	grep -nF "$1" "$TOP/selftests/fixtures/cold.c" | tail -n 1 | cut -d : -f 1
}

# view ARGUMENT...: runs kftrace into the file shown, which must name cold_split and never its cold
# part.
view() {
	kftrace "$@" >shown
	assert_match "$(<shown)" cold_split "$*"
	assert_no_match "$(<shown)" '\.cold' "$*"
}

load_fixture cold
load_kftrace
part=$(awk '$3 ~ /^cold_split\.cold/ { print $1, $3 }' /proc/kallsyms)
if [[ $(</proc/version) != *clang* ]]; then
	assert_match "$part" ' cold_split\.cold' "GCC's cold part"
	assert_fails kftrace why "${part#* }" >shown
	assert_match "$(<shown)" 'unlikely code of cold_split \[cold\]'
	assert_eq "$(printf 'sym %#x\n' $((0x${part% *} + 1)) | kftrace monitor | cut -d ' ' -f 2-)" \
		'cold_split (0x1 into its cold part) [cold]'
fi

# The module's trace file names the function, and not its cold part.
echo 'cold_split cold_rare cold_leaf { args=1 }' >"$KFT/filter"
echo 1 >"$KFT/options/stack"
echo 1 >"$KFT/tracing_on"
echo -1 >$run
assert_eq "$(grep -c ' <-cold_split$' "$KFT/trace") $(grep -c '=> cold_split$' "$KFT/trace")" '3 4'
assert_no_match "$(<"$KFT/trace")" '\.cold'
echo >"$KFT/filter"

# This recording has neither returns nor an entry of cold_split(), so only the return addresses can
# name the caller.
kftrace record -l 'cold_rare cold_leaf' -- sh -c "echo -1 >$run"
view graph --json
assert_eq "$(jq -r 'select(.type == "edge") | "\(.caller) \(.callee) \(.calls)"' shown | sort)" \
	$'cold_split cold_leaf 2\ncold_split cold_rare 1'
view export --format folded
assert_eq "$(<shown)" $'cold_split;cold_leaf 2\ncold_split;cold_rare 1'

kftrace record "${debuginfo[@]}" --graph --stack -l :mod:cold -- sh -c "echo -1 >$run"
view report --source "${debuginfo[@]}"
assert_match "$(<shown)" "=> cold_split\(value=-1\) at .*/cold.c:$(line_of '= cold_rare(value)')\$"
view report --json --source "${debuginfo[@]}"
assert_eq "$(jq -r 'select(.type == "entry" and .depth == 2) |
	"\(.caller) \(.call_source.line) \(.stack[1].func) \(.stack[1].args.value)"' shown)" \
"cold_split $(line_of '= cold_rare(value)') cold_split -1
cold_split $(line_of 'cold_leaf(-value)') cold_split -1
cold_split $(line_of 'cold_leaf(value)') cold_split -1"

view graph --json -i trace.kft --static "$MODULES/cold.ko" 2>err
assert_no_match "$(<err)" 'has no call'
assert_eq "$(jq -r 'select(.caller == "cold_split") | "\(.callee) \(.calls) \(.state) \(.static)"' \
	shown | sort)" $'cold_leaf 2 taken true\ncold_rare 1 taken true'
view profile
view errors
for format in perfetto folded flame; do
	view export --format $format
done
