# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A function's name can be pasted into the filter in any of its usual forms, such as a line of a
# backtrace or of /proc/kallsyms.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

# check TEXT [FUNCTION...]: TEXT, which may have printf's escapes, selects these functions, by
# default fx_b.
check() {
	local want

	printf -v want '%s [fixture],' "${@:2}"
	(($# > 1)) || want='fx_b [fixture],'
	put filter fx_args
	printf '%b\n' "$1" >"$KFT/filter" || fail "refused: $1"
	assert_eq "$(lines functions)," "$want" "$1"
}

trace_fixture fx_args
check 'fx_b [fixture]'
check 'fx_b()'
check 'fx_b+0x1c/0x40 [fixture]'
check 'fx_b+0x1c/0x40'
check 'fx_b:mod:fixture'
check "$(grep -w fx_b /proc/kallsyms)"
check ' => fx_b'
check ' \tfx_b  '
check '\xef\xbb\xbffx_b\r'
check '# a comment\n\nfx_b # fx_c\n'
check 'fx_a fx_b' fx_a fx_b
check 'fx_a,fx_b, fx_c' fx_a fx_b fx_c
check 'fx_a\r\nfx_c\r' fx_a fx_c
check 'fx_[ac]' fx_a fx_c
check 'fx_ar*' fx_args

# A dash in a module's name stands for an underscore, as it does for modprobe.
load_fixture modload_one
put filter 'one_w*:mod:modload-one'
assert_eq "$(lines functions)" 'one_work [modload_one]'
assert_eq "$(lines filter)" 'one_w*:mod:modload_one'
