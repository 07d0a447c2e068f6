# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace finds the build id of a stripped module, such as DKMS installs, whether it is loaded
# before or after kftrace. Fetch specs and types are applied only to the build that they were made
# for.
# needs: gcc
# kernels: 5.10 newest
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

# patched FILE OFFSET TEXT: prints a copy of the module, with TEXT written at OFFSET from the type
# field of its build id's note. At 8 that changes the id, and at 0 it hides the note.
patched() {
	local note

	note=$(LC_ALL=C grep -m 1 -obUaP '\x03\x00{3}GNU\x00' "$1" | cut -d : -f 1)
	head -c $((note + $2)) "$1"
	printf %s "$3"
	tail -c +$((note + $2 + ${#3} + 1)) "$1"
}

loaded_id() {
	od -An -v -j 16 -tx1 "/sys/module/$1/notes/.note.gnu.build-id" | tr -d ' \n'
}

listed_id() {
	awk -v name="$1" '$1 == "image" && $3 == name { id = $7 } END { print id }' \
		"$KFT/names/modules"
}

# first_call FILE: loads that module, calls its functions, and prints the recorded events.
first_call() {
	clear_trace
	insmod "$1"
	echo 1 >/sys/module/prototypes/parameters/run
	rmmod prototypes
	events
}

# Rename the BTF section that the harness has added to this stripped copy, since the kernel would
# reject it.
LC_ALL=C sed 's/\.BTF\x00/.btf\x00/' "$MODULES/btf/prototypes.ko" >same
patched same 8 'another!' >other
patched same 0 x >unmarked
patched "$MODULES/prototypes.ko" 0 x >unmarked-dwarf
assert_fails grep -q '\.debug_info' same

insmod same
load_fixture two_build_ids
load_kftrace
id=$(loaded_id prototypes)
assert_eq "$(listed_id prototypes)" "$id" 'loaded before kftrace'
assert_eq "$(listed_id two_build_ids)" "$(loaded_id two_build_ids)" 'with firmware, before kftrace'
rmmod prototypes two_build_ids
insmod same
load_fixture two_build_ids
assert_eq "$(listed_id prototypes)" "$id" 'loaded after kftrace'
assert_eq "$(listed_id two_build_ids)" "$(loaded_id two_build_ids)" 'with firmware, after kftrace'
rmmod prototypes

put options/stack 0
put filter "proto_0:mod:prototypes { build=$id args=0 v=\\7:u8 }"
assert_match "$(first_call same)" 'proto_0\(v=7\)'
dmesg -C
assert_eq "$(first_call other)" ''
assert_match "$(dmesg)" 'settings of proto_0 are for another build of prototypes'
assert_eq "$(first_call unmarked)" ''
assert_match "$(dmesg)" 'the build id of prototypes is unknown'

insmod other
put filter "proto_0:mod:prototypes { build=$id }"
assert_eq "$(grep -c '^proto_0 ' "$KFT/functions")" 0 'functions traced in a loaded module'
rmmod prototypes
put filter ''

kftrace start --debuginfo "$MODULES/prototypes.ko" --trigger 'call:proto_0:mod:prototypes if 1' \
	-l proto_0:mod:prototypes
assert_no_match "$(first_call other)" trigger:
assert_match "$(first_call same)" trigger:
kftrace reset

# record TYPES [FILE]: prints the arguments of a call of proto_0(), recorded with the debug
# information in TYPES. If FILE is given, that module is loaded during the recording.
record() {
	kftrace record --debuginfo "$1" -l proto_0:mod:prototypes --arg 'proto_0:(u8)7' -- \
		sh -c "${2:+insmod $2;} echo 1 >/sys/module/prototypes/parameters/run" 2>err ||
		return
	kftrace report --json 2>>err | jq -c 'select(.func == "proto_0").args'
}

assert_eq "$(record "$MODULES/prototypes.ko" same)" '{"(u8)7":7}'
rmmod prototypes
for file in other unmarked; do
	assert_match "$(record "$MODULES/prototypes.ko" "$file" || :)" '^\{"arg1":[^(]*$' "$file"
	assert_match "$(<err)" 'prototypes\.ko is from another build of prototypes' "$file"
	assert_fails record "$MODULES/prototypes.ko"
	assert_match "$(<err)" 'prototypes\.ko is from another build of prototypes' "$file"
	rmmod prototypes
done
insmod unmarked
assert_eq "$(record unmarked-dwarf)" '{"(u8)7":7}'
assert_match "$(<err)" 'prototypes has no build id, so nothing confirms'
