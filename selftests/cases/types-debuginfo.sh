# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --debuginfo takes types from a module's file, compressed or not, and refuses a file from another
# build. Without types, the arguments are shown as raw registers.
# needs: no-module-btf gcc
# kernels: 6.1
. "$(dirname "$0")/../fixtures/typed.sh"

record() {
	kftrace record -l ty_step -l ty_pair "$@" -- sh -c 'echo -2 >/proc/typed' 2>err
}

step_arguments() {
	kftrace report --json | jq -c 'select(.func == "ty_step").args'
}

load_typed
for path in typed.ko xz/typed.ko.xz zstd/typed.ko.zst zstd; do
	record --debuginfo "$MODULES/$path" || fail "$(<err)"
	assert_eq "$(step_arguments)" '{"number":-2}' "$path"
done

record
assert_match "$(step_arguments 2>/dev/null)" '^\{"arg1":"0x(ffffffff)?fffffffe","arg2":'
kftrace report >text 2>>err
assert_eq "$(grep -c -e --debuginfo err)" 1 "hints in '$(<err)'"
assert_fails record --arg ty_step:number
assert_match "$(<err)" '--debuginfo'

# Make a copy of the module with another build id. The id follows the type and the name of its note.
cp "$MODULES/typed.ko" typed.ko
note=$(LC_ALL=C grep -m 1 -obUaP '\x03\x00{3}GNU\x00' typed.ko | cut -d : -f 1)
printf 'another!' | dd of=typed.ko bs=1 seek=$((note + 8)) conv=notrunc status=none
rm trace.kft
assert_fails record --debuginfo typed.ko
assert_match "$(<err)" 'typed\.ko.* build'
assert_fails test -e trace.kft
