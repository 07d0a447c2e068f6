# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When one allocation fails, a write, an open or the loading of a module is either
# refused, and changes nothing, or done in full. The long form fails each in turn.
# needs: fault-injection
# kernels: debug
# The kernel itself warns if its own allocation fails while any module goes, or fgraph starts.
# allow: ^WARNING: .* (fprobe_module_callback|register_fprobe_ips)\+
# timeout: 7200
. "$(dirname "$0")/../fixtures/torture.sh"

load_subjects
allow_faults
load_with_settings
fail_files "$(by_form 7 1)"
fail_every "$(by_form 29 1)" load tenant_one
load_fixture tenant_one
fail_every "$(by_form 7 1)" unload tenant_one "insmod $MODULES/tenant_one.ko"
assert_still_traces

fail_every "$(by_form 5 1)" unload kftrace "insmod $MODULES/kftrace.ko buffer_size_kb=16 &&
	cd $KFT && echo 0 >options/stack && echo 1 >options/graph && echo 'fx_[abc]' >filter"
rmmod kftrace
fail_every "$(by_form 101 1)" load kftrace 'buffer_size_kb=16 filter=fx_a'
assert_nothing_left
assert_match "$(<faults)" '^write filter: [1-9][0-9]* faults refused'
assert_match "$(<faults)" '^load kftrace: [1-9][0-9]* faults refused'
# The short form may step over the few allocations of a small operation.
[[ -z $KFTRACE_TORTURE ]] || assert_no_match "$(<faults)" '^(write|append|read|load) .*: 0 faults'
