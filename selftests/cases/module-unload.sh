# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# After the only traced module is unloaded, nothing is traced, not even the next module at the same
# addresses.
# kernels: newest 6.1
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
load_fixture modload_one
put filter ':mod:modload_one'
assert_ge "$(ftrace_sites)" 2
rmmod modload_one
clear_trace

load_fixture modload_two
assert_eq "$(ftrace_sites)" 0 'sites attached'
assert_eq "$(kft_stat events) $(kft_stat lost)" '0 0'
assert_eq "$(lines filter)" ':mod:modload_one'
