# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# names/at and names/matching give the same answers as the whole lists, and refuse a bad question.
. "$(dirname "$0")/../fixtures/fixture.sh"

# ask FILE QUESTION
ask() {
	echo "$2" >&3 && cat <&3
} 3<>"$KFT/names/$1"

load_kftrace
load_fixture fixture

assert_eq "$(ask matching vfs_read)" vfs_read
assert_eq "$(ask matching 'fx_[ab]:mod:fixture' | sort | xargs)" 'fx_a [fixture] fx_b [fixture]'
assert_eq "$(ask matching fx_typo)" ''
assert_eq "$(ask matching :mod:fixture)" \
	"$(grep '\[fixture\]' "$TRACEFS/available_filter_functions" | grep -v ^__ftrace_invalid)"
for question in '' '!fx_a' 'fx_a fx_b' 'fx_a { args=1 }' 'fx_[' "$(printf %2000s a)"; do
	assert_fails ask matching "$question"
done

line=$(grep ' fx_a$' "$KFT/names/modules")
inside=$(printf %x $((0x${line%% *} + 1)))
assert_eq "$(ask at "$inside")" "$(grep '^image [0-9]* fixture ' "$KFT/names/modules")"$'\n'"$line"
assert_eq "$(ask at 0x10)" ''
assert_fails ask at fx_a
assert_eq "$(<"$KFT/names/at")" "$(grep -h '^image ' "$KFT"/names/{kernel,modules})"

# One open file takes one question after another.
exec 3<>"$KFT/names/matching"
for name in vfs_read vfs_write; do
	echo $name >&3
	assert_eq "$(cat <&3)" $name
done
exec 3>&-

rmmod fixture
assert_match "$(ask at "$inside")" ' fx_a$'
assert_eq "$(ask matching fx_a)" ''
