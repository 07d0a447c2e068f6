# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module alone computes, bounds arrays and strings, picks one of two functions of a name, and
# follows per-CPU pointers. Nothing that a rule can say makes it trap or mistake a number for one.
# kernels: 5.10 6.12 newest arm64 arm64-newest debug
# shellcheck disable=SC2016 # The dollar signs are for the module.
. "$(dirname "$0")/../fixtures/fixture.sh"

# fetched RULE: runs the fixture on CPU 1 under RULE, and prints the values of each call.
fetched() {
	put filter "$1"
	clear_trace
	taskset 2 bash -c 'echo 1 >/sys/module/values/parameters/run'
	sed -nE '/^#/!s/^[^(]*\((.*)\) <-.*/\1/p' "$KFT/trace" | paste -sd '|'
}

# refused RULE MESSAGE
refused() {
	assert_fails put filter "$1"
	assert_match "$(tail -n 3 "$KFT/error_log")" "$2"
}

load_fixture values
load_kftrace
put options/stack 0
assert_eq "$(fetched 'case_buffer { args=0 a=$add($arg2,-5):s64 b=$mul($sub($arg2,1),3):u8 }')" \
	'a=-1, b=9'
assert_eq "$(fetched 'case_buffer { args=0 a=$div(-9,$arg2):s8 b=$swab(\0x102:u16):x16 }')" \
	'a=-2, b=0x201'
assert_eq "$(fetched 'case_buffer { args=0 a=$div(1,0) b=$div(\0x8000000000000000,-1) }')" \
	'a=<fault>, b=<fault>'
assert_eq "$(fetched 'case_buffer { args=0 s=+0($arg1):string@$arg2 a=+0($arg1):u8[2]@$arg2 }')" \
	's="head", a={104,101}...'
assert_eq "$(fetched 'case_bytes { args=0 a=+0($arg1):x8[4]@$arg2:s32 }')" \
	'a={0x1,0x2,0x3}|a={}|a={}|a={0x1,0x2,0x3,0x0}...'
twins='case_twin { nth=2 args=0 b=+8($arg1):char } case_twin { nth=1 args=0 a=+0($arg1):char }'
assert_eq "$(fetched "$twins")" "a='A'|b='X'"
assert_eq "$(fetched 'case_port { args=0 a=+0(+16($arg1)):s32 b=+0($percpu(+16($arg1))):s32 }')" \
	'a=7, b=7'
assert_eq "$(fetched 'case_meter { args=0 a=+0(+0($arg1)):s64 b=+0($percpu(+8($arg1))) }')" \
	'a=101, b=<fault>'
for number in 0 0x1000 0x1234 0x40000 0x100000 0x7f0000001000 -4; do
	assert_eq "$(fetched "case_tag { args=0 a=+8(\$add($number,0)) }")" 'a=<fault>' "$number"
done
assert_eq "$(fetched 'case_tag { args=0 a=$dentry(0) b=$path($current,1,2,3) if $current }' |
	grep -o '^a=<fault>, b=')" 'a=<fault>, b='

refused 'case_tag { $add($arg1) }' "expected ',' and another operand"
refused 'case_tag { $add($comm,1) }' 'expected a number, not a string'
refused 'case_tag { $arg1:u8@2 }' "only an array or a string in memory takes '@'"
refused 'case_tag { +0($dentry($arg1)) }' 'are strings, and nothing else'
refused 'case_tag { retry $arg1 }' 'expected a string in memory'
refused 'case_tag { $symbol(values:nothing) }' "values has 0 symbols called 'nothing'"
refused 'case_tag { $symbol(values:case_twin) }' 'values has 2 symbols'
refused "case_tag { $(printf '$swab(%.0s' {1..9})1))))))))) }" 'more than 8 levels'
