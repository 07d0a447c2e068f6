# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each released version of the command still drives today's module, and today's command reads
# the recordings that it makes. harness/releases.txt lists the versions.
# needs: releases gcc cgroups
# kernels: 6.12
# timeout: 400
. "$(dirname "$0")/../fixtures/typed.sh"

types=(--debuginfo "$MODULES/fixture.ko" --debuginfo "$MODULES/typed.ko")

# released ARGUMENT...: runs the version under test. Its messages are left in the file err.
released() {
	"kftrace-$release" "$@" 2>err || fail "kftrace-$release $*: $(<err)"
}

# record OPTION... SCRIPT: the released command records a bash SCRIPT, and loses no event.
record() {
	released record -b 64 "${types[@]}" "${@:1:$#-1}" -- bash -c "$(declare -f fx submit); ${!#}"
	assert_match "$(<err)" 'wrote [1-9][0-9]* events? .* 0 lost'
	read_recording
}

# Reads trace.kft with both commands, into released.json and today.json.
read_recording() {
	"kftrace-$release" report --json >released.json
	kftrace report --json >today.json
}

# assert_json FILE FILTER WANTED: the results of the jq FILTER, on one line, are WANTED.
assert_json() {
	assert_eq "$(jq -cr "$2" "$1" | paste -sd ' ')" "$3" "$release, $1: $2"
}

# assert_recorded TYPE FILTER WANTED: both commands find these values in the events of that TYPE.
assert_recorded() {
	local file

	for file in released.json today.json; do
		assert_json "$file" "select(.type == \"$1\") | $2" "$3"
	done
}

check_record() {
	record -l 'fx_[abc]' -n fx_b 'fx chain 1; fx hardirq chain 2'
	assert_recorded entry '"\(.func)=\(.args.x)"' 'fx_a=1 fx_c=1 fx_a=2 fx_c=2'
	assert_recorded entry .caller 'fx_do_chain fx_b fx_do_chain fx_b'
	assert_match "$(released report)" ' fx_c\(x=1, y=11, z=12\) <-fx_b$'
	assert_match "$(released report --raw)" '\] [dD].[hH].. .* fx_c\(0x2, 0xb, 0xc\b'

	record -l fx_c --stack 'fx chain 1'
	assert_recorded entry '.stack[:4][].func' 'fx_c fx_b fx_a fx_do_chain'
	assert_recorded entry 'any(.stack[]; .func == "vfs_write")' true

	record -l 'fx_[abc] fx_spin' --graph 'fx chain 1; fx spin 2000'
	assert_recorded entry '[.func, .depth]' '["fx_a",0] ["fx_b",1] ["fx_c",2] ["fx_spin",0]'
	assert_recorded exit .retval '24 25 26 2000'
	assert_recorded exit 'select(.func == "fx_spin").duration_ns >= 1980000' true
	assert_match "$(released report)" '\} /\* fx_a = 26 \*/$'
}

check_typed_arguments() {
	record -l ty_submit --arg 'ty_submit:item->owner->name' \
		--out 'ty_submit:*cookie' --if 'ty_submit:number < 5' 'submit -2 3 7'
	assert_recorded entry '.args | [.number, .text, .["item->owner->name"]]' \
		'[-2,"-2","alice"] [3,"3","alice"]'
	assert_recorded exit '[.retval, .out["*cookie"]]' '[-22,998] [0,1003]'
}

# With -F, a call from outside the recorded command is left out, and one from its child is kept.
check_command_only() {
	rm -f go back
	mkfifo go back
	{ read -r <go && fx chain 1 && echo >back; } &
	record -F -g fx_a -l fx_c 'echo >go; read -r <back; fx chain 2; (fx chain 3); :'
	wait $!
	assert_recorded entry '"\(.func)=\(.args.x)"' 'fx_a=2 fx_c=2 fx_a=3 fx_c=3'
}

check_start_stop_dump() {
	released start -b 64 -l fx_a
	fx chain 1
	released mark half way
	released stop
	fx chain 2
	released start
	fx chain 3
	released dump --raw --json >dump.json
	assert_json dump.json '.args.arg1 // .text // empty' '0x1 half way 0x3'

	released dump -o trace.kft
	read_recording
	assert_recorded entry .func 'fx_a fx_a'
	assert_recorded marker .text 'half way'
}

check_top_and_list() {
	released top -l 'fx_leaf fx_c' --json -- \
		bash -c "$(declare -f fx); fx leaf 1000; fx chain 1" >top.json
	assert_eq "$(jq -sc 'group_by(.func) | map([.[0].func, (map(.calls) | add)])' top.json)" \
		'[["fx_c",1],["fx_leaf",1000]]' "$release: the counts of top"
	assert_eq "$(released list 'fx_[abc]' | cut -f 1 | sort | xargs)" \
		'fx_a [fixture] fx_b [fixture] fx_c [fixture]' "$release: list"
}

check_trigger() {
	record --trigger error:ty_submit 'submit 3 -2 7'
	assert_match "$(<err)" 'a trigger fired: error:ty_submit'
	assert_recorded entry .args.number '3 -2'
	assert_recorded trigger '.stack[0].func' ty_submit
}

# Today's command sets up the trace here, since it can use whatever the module has gained.
check_reset() {
	kftrace start -b 64 -g fx_a -l 'fx_[bc]' -n fx_b -P $$ --stack --trigger call:fx_args
	fx chain 1
	assert_eq "$(kft_stat events)" 4 'events before the reset'
	echo 'cgroup /' >>"$KFT/tasks"

	released reset
	assert_eq "$(control_files)" "$at_load" "$release: the control files after reset"
	assert_eq "$(cat "$KFT"/{triggers,functions})" '' "$release: triggers and functions"
	assert_eq "$(ftrace_sites)" 0 "$release: sites attached"
	fx chain 2
	assert_eq "$(events)" '' "$release: events after reset"
}

load_fixture fixture
load_fixture typed
load_kftrace
at_load=$(control_files)
export KFTRACE_MODULE=$MODULES/kftrace.ko

releases=$(awk '/^[^#]/ { print $1 }' "$(dirname "$0")/../harness/releases.txt")
assert_ne "$releases" '' releases
for release in $releases; do
	# The released command has to load the module itself, as it does for a user.
	rmmod kftrace
	check_record
	check_typed_arguments
	check_command_only
	check_start_stop_dump
	check_top_and_list
	check_trigger
	check_reset
done
