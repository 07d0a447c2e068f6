# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The values after "return" in a fetch spec are read when the function returns. $argN still means
# the argument as it was at entry.
# kernels: newest 6.1 arm64
# shellcheck disable=SC2016 # $arg1 is for the module
. "$(dirname "$0")/../fixtures/typed.sh"

load_typed
put options/graph 1
second=%dx
! kernel_has arm64 || second=%x1

text=$(traced 'ty_submit { args=0 before=+0($arg4):u64 return after=+0($arg4):u64 '\
'state=+32($arg1):u32 number=$arg2:s32 bad=+0(+40($arg1)) result=$retval:s32 }' 7 -2)
assert_match "$text" \
	'^ty_submit\(before=1\); /\* = 0x0 after=1007 state=5 number=7 bad=<fault> result=0 \*/$'
assert_match "$text" \
	'^ty_submit\(before=1\); /\* = \S+ after=998 state=5 number=-2 bad=<fault> result=-22 \*/$'

assert_eq "$(traced "ty_pair { args=1 return second=$second:u64 }")" \
	'ty_pair(0x14); /* = 0x14 second=21 */'
assert_match "$(traced 'ty_large { args=0 return words=+0($result):u64[4] }')" \
	' words=\{30,31,32,33\} \*/$'

# Each open call saves its own arguments for its return, even one that was passed on the stack.
text=$(traced 'ty_submit { args=0 return n=$arg2:s32 } ty_many { args=0 return j=$arg10:s32 }')
assert_match "$text" '^ty_many\(\); /\* = \S+ j=-10 \*/$'
assert_match "$text" '^\} /\* ty_submit = 0x0 n=7 \*/$'
