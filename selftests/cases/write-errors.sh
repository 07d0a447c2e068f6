# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A bad write to a control file fails, and error_log says why. It changes neither a setting nor the
# recorded events.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

state() {
	(cd "$KFT" && cat filter notrace functions tasks options/* tracing_on buffer_size_kb trace)
}

# send FILE TEXT: writes TEXT with a single write(). The shell's printf would write each line
# separately.
send() {
	printf '%b' "$2" >text
	cat text >"$KFT/$1"
}

# refuse FILE TEXT [ERROR]: the write fails with ERROR, by default EINVAL, is logged, and changes
# nothing.
refuse() {
	local log logged

	log=$(<"$KFT/error_log")
	assert_refused "${3:-Invalid argument}" send "$1" "$2"
	assert_eq "$(state)" "$before" "after ${2:0:40} to $1"
	logged=$(<"$KFT/error_log")
	assert_ne "$logged" "$log" "error_log after ${2:0:40} to $1"
	[[ ${logged##*$'\n'\[} =~ ^\[?\ *[0-9]+\.[0-9]{6}\]\ [a-z/]*${1##*/}:\ error:\ . ]] ||
		fail "error_log does not end with $1: $logged"
}

trace_fixture fx_a
put notrace fx_b
put tasks "pid $$"
fx chain 1
before=$(state)
assert_match "$before" ': fx_a\('

refuse filter 'fx_c fx_typo\n'
mapfile -t entry < <(tail -n 2 "$KFT/error_log")
assert_eq "${entry[0]}" '  Command: fx_c fx_typo'
assert_eq "${entry[1]}" '                ^' 'the caret is under the mistake'

refuse filter 'fx_c\nfx_typo\nfx_args\n'
refuse filter 'fx_typo'
refuse filter 'fx_typo*\n'
refuse filter 'fx_typo:mod:fixture\n'
refuse filter 'fx_c:traceoff\n'
refuse filter 'fx_[c\n'
refuse filter 'fx_c\0fx_b\n'
refuse filter "$(printf '%05000d' 0)\n" 'Argument list too long'
refuse notrace 'fx_typo\n'
refuse tasks 'pid 12x\n'
refuse tasks 'pid -1\n'
refuse tasks 'tid 99999999999999999999\n'
refuse tasks 'uid 0\n'
refuse options/stack '2\n'
refuse tracing_on 'maybe\n'
refuse buffer_size_kb '0\n'
refuse buffer_size_kb '-8\n'
refuse buffer_size_kb '12x\n'
refuse buffer_size_kb '99999999999999999999\n'

# A failed write also discards the earlier, valid writes through the same open file.
exec 3>"$KFT/filter"
echo fx_c >&3
assert_fails echo fx_typo >&3
exec 3>&-
assert_eq "$(state)" "$before"

fx chain 2
assert_eq "$(first_arguments)" '0x1 0x2'
