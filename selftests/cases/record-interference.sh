# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Another program cannot take events from a running "kftrace record" unnoticed. What it does to the
# module is either refused or reported.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

# Tries each way to discard events that the recorder has not saved yet. All must be refused.
try_to_discard() {
	fx leaf 500
	assert_refused busy put trace ''
	assert_match "$(<"$KFT/error_log")" 'trace: error: a recorder is at work'
	assert_refused busy put buffer_size_kb 64
	assert_refused busy cat "$KFT/trace_pipe"
	fx leaf 500
}

# record_around COMMAND OPTION...: runs the command while a recorder with these options is running.
record_around() {
	local recorder

	rm -f err
	kftrace record -b 256 -l fx_leaf "${@:2}" 2>err &
	recorder=$!
	wait_until 60 grep -qs 'Ctrl-C' err
	"$1"
	kill "$recorder"
	wait "$recorder"
	cat err
}

pause() {
	fx leaf 5
	put tracing_on 0
	fx leaf 5
}

load_fixture fixture
load_kftrace
record_around try_to_discard
assert_match "$(<err)" 'wrote 1000 events .* 0 lost'
assert_no_match "$(<err)" 'another program'
record_around try_to_discard --trigger call:fx_a
assert_match "$(<err)" 'wrote 1000 events .* 0 lost'
assert_no_match "$(<err)" 'another program'

record_around pause
assert_match "$(<err)" 'wrote 5 events'
assert_match "$(<err)" "another program wrote to the module's settings 1 time "

# Only a recorder blocks these writes. An ordinary consumer of a ring does not.
exec 3<"$KFT/per_cpu/cpu0/raw"
clear_trace
put buffer_size_kb 64

# While such a consumer is there, record refuses to start, before it has cleared the ring. With a
# trigger it starts, and warns that it will lack the consumer's events.
put filter fx_a
fx chain 1
assert_exits 1 'a ring has one consumer' kftrace record -l fx_leaf -- true
assert_eq "$(first_arguments)" 0x1
kftrace record -b 64 --trigger call:fx_a -- true 2>err
assert_match "$(<err)" 'will lack the events that it takes'
