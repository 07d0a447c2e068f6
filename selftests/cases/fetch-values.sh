# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each kind of fetch and each type gives the value that the function was really called with.
# kernels: newest 6.1 arm64
# shellcheck disable=SC2016 # $arg1 is for the module
. "$(dirname "$0")/../fixtures/typed.sh"

# value FETCH WANTED: adds a fetch to the rule that the next check uses.
value() {
	rule+=" v$((++count))=$1"
	want+=", v$count=$2"
}

# check FUNCTION: traces it with the fetches added so far, and compares their values.
check() {
	assert_eq "$(traced "$1 { args=0$rule }")" "$1(${want#, })"
	rule='' want='' count=0
}

load_typed
rule='' want='' count=0
printf -v owner %#x "$(</sys/module/typed/parameters/owner)"

value '$arg2:s32' 7
value '+0($arg1):u32' 3735928559
value '+0($arg1):s32' -559038737
value '+0($arg1):x32' 0xdeadbeef
value '+0($arg1):x16' 0xbeef
value '+0($arg1):u8' 239
value '+0($arg1):s8' -17
value '+4($arg1):s16' -300
value '+4($arg1):b3@16/32' 5
value '+4($arg1):sb4@19/32' -3
value '+6($arg1):b4@3/8' 13
value '+7($arg1):char' "'k'"
value '+8($arg1)' "$owner"
value '+0(+8($arg1)):u64' 4242
value '+16($arg1):u16[3]' '{80,443,8080}'
value '+56($arg1):symbol' ty_step
value "@$owner:u64" 4242
value "-8(\\$(printf %#x $((owner + 8)))):u64" 4242
value '\12:u8' 12
check ty_submit

value '+24($arg1):string' '"first"'
value '+0(+8(+8($arg1))):string' '"alice"'
value '$comm' '"bash"'
value '+0($arg3):ustring' '"7"'
value '+u0($arg3):u8' 55
value '+0($arg3):u8' 55
check ty_submit

# A bad pointer at any step of a fetch makes that one value <fault>, and leaves the others intact.
value '+0(+40($arg1)):u64' '<fault>'
value '+0($arg1):x32' 0xdeadbeef
value '+0(+48($arg1)):u64' '<fault>'
value '+0(+8(+48($arg1))):string' '<fault>'
value '+0(+40($arg1)):ustring' '<fault>'
value '+u0($arg1):u32' '<fault>'
value '+0(\0xdead000000000100):x8[4]' '<fault>'
value '$arg2:s32' 7
check ty_submit

# ty_many() has ten arguments. How many of them are on the stack depends on the architecture.
for number in {1..9}; do
	value "\$arg$number:u64" "$number"
done
value '$arg10:s32' -10
if kernel_has arm64; then
	value '%x1:u8' 2
	value '$stack0:u8' 9
	value '+8($stack):s32' -10
else
	value '%si:u8' 2
	value '$stack3:u8' 9
	value '+32($stack):s32' -10
fi
check ty_many

assert_eq "$(traced 'ty_many { args=2 "j->last [0]"=$arg10:s32 }')" \
	'ty_many(0x1, 0x2, j->last [0]=-10)'
