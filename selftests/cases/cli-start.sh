# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace start" loads the module and selects what to trace, "stop" pauses the trace, and "reset"
# undoes all settings. A start that is refused changes nothing.
# kernels: newest 6.1
# extended: yes
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

# refused MESSAGE OPTION...: start fails with that message, and leaves the settings and the events
# as they were.
refused() {
	local before

	before=$(control_files && events)
	assert_fails kftrace start "${@:2}" 2>err
	assert_match "$(<err)" "$1"
	assert_eq "$(control_files && events)" "$before" "${*:2}"
}

load_fixture fixture
load_kftrace
at_load=$(control_files)
assert_fails kftrace start 2>err
assert_match "$(<err)" 'nothing to trace'
rmmod kftrace
assert_fails kftrace dump 2>err
assert_match "$(<err)" 'not loaded'

KFTRACE_MODULE=$MODULES/kftrace.ko assert_fails kftrace start -l fx_typo
[[ ! -e $KFT ]] || fail 'a refused start left the module loaded'

# As in a checkout, the module is found one directory above the program.
mkdir userspace
cp "$(command -v kftrace)" userspace
cp "$MODULES/kftrace.ko" .
userspace/kftrace start -l 'fx_[abc]' -n fx_b -P $$ -b 64 2>err
assert_match "$(<err)" 'tracing 2 functions'
assert_eq "$(<"$KFT/buffer_size_kb")" 64
fx chain 1
kftrace stop
fx chain 2
kftrace start
fx chain 3
assert_eq "$(calls)" 'fx_a fx_c fx_a fx_c'
assert_match "$(first_arguments)" '^0x1 \w+ 0x3 \w+$'
assert_eq "$(frames)" ''

refused 'filter: .*fx_typo' -l fx_typo --stack
refused 'notrace: .*fx_typo' -l fx_b -n fx_typo
refused 'tasks: ' -l fx_b -P 4000000 -b 128
refused 'buffer_size_kb' -l fx_b --comm tee --stack -b 4194304

kftrace start -l fx_b --comm tee --stack
fx chain 4
tee /proc/fixture <<<'chain 5' >/dev/null
assert_eq "$(calls)" fx_b
assert_match "$(frames)" '^fx_b fx_a '

kftrace start -l :mod:modload_one 2>err
assert_match "$(<err)" 'modload_one.* waits for its module'
load_fixture modload_one
assert_match "$(calls)" one_work

put options/args 0
put options/overwrite 0
kftrace stop
kftrace reset
assert_eq "$(control_files)" "$at_load"
assert_eq "$(events)" ''
assert_eq "$(ftrace_sites)" 0
