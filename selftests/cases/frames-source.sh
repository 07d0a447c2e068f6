# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace report --source" gives the file and the line of each call. It refuses debug information
# from another build of the module.
# needs: gcc
# kernels: 6.1 arm64
. "$(dirname "$0")/../fixtures/fixture.sh"

# line_of FILE TEXT: prints FILE:LINE for the line of a fixture's source that contains TEXT.
line_of() {
	echo "$1:$(grep -nF "$2" "$TOP/selftests/fixtures/$1" | cut -d : -f 1)"
}

load_fixture fixture
load_kftrace
kftrace record --stack -l fx_c -- sh -c 'echo chain 1 >/proc/fixture'
in_b=$(line_of basic_calls.c 'return fx_c(x, y, 0xc)')
in_a=$(line_of basic_calls.c 'return fx_b(x, 0xb)')
in_command=$(line_of command.c 'job->context->start(job)')
in_write=$(line_of command.c 'fx_command(count, words, job)')

kftrace report --source --debuginfo "$MODULES/fixture.ko" >text 2>errors
assert_match "$(<text)" "<-fx_b at .*/$in_b\$"
assert_match "$(<text)" "^ => fx_a at .*/$in_a\$"
assert_match "$(<text)" "^ => fx_command \[inlined\] at .*/$in_command\$"
assert_match "$(<text)" "^ => fx_write at .*/$in_write\$"
assert_match "$(<text)" '^ => vfs_write$'
assert_eq "$(grep -c 'no source lines' errors)" 1 'warnings, for the kernel'

kftrace report --json --source --debuginfo "$MODULES/fixture.ko" >json
assert_eq "$(jq -r 'select(.stack) | .call_source, (.stack[] | select(.func == "fx_write") |
	.inlined[0], .) | "\(.file | sub(".*/"; "")):\(.line)"' json | xargs)" \
	"$in_b $in_command $in_write"

# Make a copy of the module with another build id. The id follows the 16-byte header of its note.
cp "$MODULES/fixture.ko" fixture.ko
note=$(LC_ALL=C grep -obUaP '\x14\0\0\0\x03\0\0\0GNU\0' fixture.ko | cut -d : -f 1)
printf 'another build' | dd of=fixture.ko bs=1 seek=$((note + 12)) conv=notrunc status=none
rmmod fixture
assert_fails kftrace report --source --debuginfo fixture.ko >text 2>errors
assert_match "$(<text)" '^ => fx_a$'
assert_no_match "$(<text)" ' at '
assert_eq "$(grep -c 'no source lines for fixture' errors)" 1 warnings
