# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A fetch spec, which is the part of a rule in braces, reads back as it can be written. If several
# match a function, the last one applies. A parse error is logged with a caret under the mistake,
# and changes nothing.
# kernels: newest
# shellcheck disable=SC2016 # $arg1 is for the module
. "$(dirname "$0")/../fixtures/typed.sh"

# refuse GOOD BAD: the spec that is GOOD followed by BAD is refused, with the caret under the start
# of BAD.
refuse() {
	local entry

	assert_refused 'Invalid argument' put filter "ty_step { $1$2"
	mapfile -t entry < <(tail -n 2 "$KFT/error_log")
	assert_eq "${entry[0]}" "  Command: ty_step { $1$2"
	assert_eq "${entry[0]:${#entry[1]}-1}" "$2" 'from the caret on'
	assert_eq "$(<"$KFT/filter")" "$rule" "after $1$2"
}

load_typed
rule='ty_submit { args=0 "a b"=+0(+8($arg1)):u64 return c=+0($arg4):u64 if $arg2:s32 > 0 }'
assert_eq "$(traced "$rule" 0 7)" 'ty_submit(a b=4242)'
assert_eq "$(<"$KFT/filter")" "$rule"
assert_eq "$(traced "$(<"$KFT/filter")" 0 7)" 'ty_submit(a b=4242)' 'written back'

refuse 'v=$arg1:' 'u7 }'
refuse 'v=' '$arg0 }'
refuse 'v=' '$nothing }'
refuse 'v=%' 'nothing }'
refuse 'v=' '$retval }'
refuse 'v=+8($arg1' ':u8 }'
refuse 'if ' 'unknown == 1 }'
refuse 'if $arg1 == ' '}'
refuse 'if ($arg1 == 1 ' '}'
assert_refused 'Invalid argument' put filter 'ty_step { v=$arg1'
assert_fails put filter 'ty_step { v=+0($arg1):x64[127] }' 2>/dev/null
assert_fails put filter "ty_step { $(printf 'v%d=$arg1 ' {1..49})}" 2>/dev/null
assert_fails put filter 'ty_step { v=+0(+0(+0(+0(+0(+0(+0(+0(+0($arg1))))))))) }' 2>/dev/null
assert_fails put notrace 'ty_step { args=1 }' 2>/dev/null
assert_eq "$(<"$KFT/filter")" "$rule"

# Events keep the names and types that they were recorded with.
put filter 'ty_submit { args=0 other=$arg2:x8 }'
submit 9
assert_match "$(events)" ' ty_submit\(a b=4242\) '
assert_match "$(events)" ' ty_submit\(other=0x9\) '

assert_eq "$(traced 'ty_[sp][ta]* { args=0 } ty_step { args=1 } ty_ste*' | paste -sd ' ')" \
	'ty_step(0x7) ty_pair'
assert_match "$(traced 'ty_many { args=1 } ty_man* {}')" \
	'^ty_many\(0x1, 0x2, 0x3, 0x4, 0x5, 0x6(, 0x7, 0x8)?\)$'

# A rule that is waiting for its module to be loaded keeps its fetch spec.
rmmod typed
put filter 'ty_step:mod:typed { args=0 n=$arg1:s32 }'
load_fixture typed
submit -5
assert_match "$(events)" ' ty_step\(n=-5\) '
