# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The condition in a fetch spec is tested before anything is stored. On a root, it decides for all
# the calls inside that root too.
# kernels: newest 6.1 arm64
# shellcheck disable=SC2016 # $arg1 is for the module
. "$(dirname "$0")/../fixtures/typed.sh"

# selects CONDITION WANTED: of the calls with -2, 0, 3, 7 and 12, the condition records those in
# WANTED.
selects() {
	local text

	text=$(traced "ty_submit { args=0 n=\$arg2:s32 if $1 }" -2 0 3 7 12)
	text=${text//[^-0-9$'\n']/}
	assert_eq "${text//$'\n'/ }" "$2" "$1"
	assert_eq "$(kft_stat events) $(kft_stat lost)" "$(wc -w <<<"$2") 0" "stored and lost, $1"
}

load_typed
selects 'n == 3' 3
selects 'n != 3 && n >= 0' '0 7 12'
selects 'n < 0' -2
selects '$arg2:u32 > 7' '-2 12'
selects 'n <= -2 || n > 0 && n & 4' '-2 7 12'
selects '(n <= -2 || n > 0) && !(n & 4)' 3
selects '!n' 0
selects '+0(+8($arg1)):u64 == 4242 && n > +4($arg1):b3@16/32' '7 12'
selects '+0($arg3):ustring == "12" || +0($arg3):ustring ~ "-*"' '-2 12'
selects '+24($arg1):string != "first"' ''
selects '+0(+40($arg1)) == 0 || +0(+48($arg1)) != 0 || n == 7' 7

put options/graph 1
put roots 'ty_submit { args=0 n=$arg2:s32 if n == 3 || n == 12 }'
assert_eq "$(traced 'ty_step { args=1 }' 0 3 7 12 | paste -sd ' ')" \
	'ty_submit(n=3) { ty_step(0x3); /* = 0x3 */ } /* ty_submit = 0x0 */ '\
'ty_submit(n=12) { ty_step(0xc); /* = 0xc */ } /* ty_submit = 0x0 */'

# If a condition leaves a call out, its return is not recorded either.
put roots ''
assert_eq "$(traced 'ty_step { args=1 if $arg1:s32 == 7 }' 3 7 12)" 'ty_step(0x7); /* = 0x7 */'
assert_eq "$(kft_stat events)" 2
