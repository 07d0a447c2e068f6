# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace monitor" shows which function corrupted a variable and which one warned, with the
# arguments of their callers.
# needs: x86 gcc
# The case needs x86, because on Debian's arm64 kernel kftrace has neither watchpoints nor the
# symbols of variables.
# kernels: 6.1
# expect: WARNING: .* buggy_warn
. "$(dirname "$0")/../fixtures/triggers.sh"

# assert_chain TEXT FUNCTION N: TEXT has the backtrace that bugs.ko makes in FUNCTION for the number
# N.
assert_chain() {
	assert_eq "$(grep -m3 '^ => ' <<<"$1")" " => $2(value=$(($3 + 2)))
 => buggy_middle(value=$(($3 + 1)))
 => buggy_outer(value=$3, step=2)"
}

export KFTRACE_MODULE=$MODULES/kftrace.ko
load_fixture bugs
counter=0x$(awk '$3 == "buggy_counter" { print $1; exit }' /proc/kallsyms)
monitor 'trace :mod:bugs' 'watch buggy_counter' 'break warn'

monitor 'wait 60' bt regs 'log 2' 'print buggy_counter' 'print &buggy_counter' \
	'print *&buggy_counter@buggy_counter - 41' \
	"x $counter 8" "sym $counter" 'save frozen.kft' >watch.txt &
echo corrupt 40 >/proc/bugs
wait $!
text=$(<watch.txt)
assert_match "$text" '^frozen: .*trigger: watch:buggy_counter'
assert_chain "$text" buggy_corrupt 40
assert_match "$text" '^di +0x0+2a$'
assert_eq "$(grep -c '<-' watch.txt)" 1 'calls in the log'
assert_match "$text" 'buggy_corrupt\(value=42\) <-buggy_middle'
assert_match "$text" '^\(long( int)?\) 42$'
assert_match "$text" "^\(long( int)? \*\) $counter$"
assert_match "$text" '^\(long( int)? ?\[1\]\) \[42\]$'
assert_match "$text" "^$counter: 2a( 00){7} "
assert_match "$text" "^$counter buggy_counter \[bugs\]$"
assert_match "$(kftrace report -i frozen.kft)" 'buggy_outer\(value=40, step=2\)'

# A command that fails prints a message, and the monitor goes on with the next one.
status=0
text=$(monitor 'x 0x10' 'x 0xffff800000000000' 'print *(long *)8' 'print &value' 'delete 3' \
	frobnicate 'delete 1' continue bt 'wait 10ms' 2>&1) || status=$?
assert_eq "$status" 1
for message in 'at 0x10: it is no kernel address' 'at 0xffff800000000000: nothing readable' \
	'at 0x8: ' 'argument has no address' "no trigger '3'" "no command 'frobnicate'" \
	'^trigger 1: warn' 'no trigger has fired' 'within the time limit'; do
	assert_match "$text" "$message"
done

# Keep the file open, so that its captured struct file is still valid when the monitor reads it.
exec 3>/proc/bugs
echo warn 7 >&3
text=$(monitor wait bt 'print value' 'print buggy_outer::value' 'print *&buggy_counter' \
	'print file->f_inode->i_sb->s_type->name' \
	delete continue 'break buggy_middle if value == 6')
exec 3>&-
assert_match "$text" '^\(const char \*\) 0x\w+ "proc"$'
assert_chain "$text" buggy_warn 7
assert_eq "$(sed -n 's/^(long.*) //p' <<<"$text" | xargs)" '9 7 42'

echo corrupt 4 >/proc/bugs
assert_eq "$(<"$KFT/frozen")" ''
echo corrupt 5 >/proc/bugs
assert_match "$(monitor bt)" '^ => buggy_outer\(value=5, step=2\)'

# On a terminal, Tab completes commands and function names. Type only once the prompt is there.
type_keys() {
	wait_until 30 grep -qs '(kftrace) ' terminal.txt
	printf 'bre\tbuggy_sle\t\n'
	wait_until 30 grep -q 'call:buggy_sleep' "$KFT/triggers"
	printf 'quit\n'
}
type_keys | TERM=vt100 script -qefc 'kftrace monitor' terminal.txt
assert_match "$(<"$KFT/triggers")" '^call:buggy_sleep'
