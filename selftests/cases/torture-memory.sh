# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When one of its allocations fails, a write, an open or the loading of a module either fails and
# changes nothing, or succeeds in full. The short form fails a sample of the allocations, and the
# long form each in turn.
# needs: fault-injection
# kernels: debug
# timeout: 7200
. "$(dirname "$0")/../fixtures/torture.sh"

load_torture_fixtures
allow_faults
load_configured_kftrace
fail_files "$(short_or_long 7 1)"
fail_every "$(short_or_long 29 1)" load modload_one
load_fixture modload_one
fail_every "$(short_or_long 7 1)" unload modload_one "insmod $MODULES/modload_one.ko"
assert_still_traces

fail_every "$(short_or_long 5 1)" unload kftrace "insmod $MODULES/kftrace.ko buffer_size_kb=16 &&
	cd $KFT && echo 0 >options/stack && echo 1 >options/graph && echo 'fx_[abc]' >filter"
rmmod kftrace
fail_every "$(short_or_long 101 1)" load kftrace 'buffer_size_kb=16 filter=fx_a'
assert_nothing_left
assert_match "$(<faults)" '^write filter: [1-9][0-9]* faults refused'
assert_match "$(<faults)" '^load kftrace: [1-9][0-9]* faults refused'
# The short form may skip all of the few allocations that a small operation makes.
[[ -z $KFTRACE_TORTURE ]] || assert_no_match "$(<faults)" '^(write|append|read|load) .*: 0 faults'
