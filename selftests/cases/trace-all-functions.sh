# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With every function of the kernel traced, with stacks and under load, programs still run, and the
# trace can be stopped and read.
# kernels: newest 6.12 arm64
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
load_kftrace
dd if=/dev/zero of=/dev/null bs=512 &
load=$!
fx every 10000 softirq chain 1

put filter '*'
assert_eq "$(head -c 5 /proc/version)" Linux
put filter ''
kill "$load"
fx stop

assert_eq "$(ftrace_sites)" 0 'sites attached'
assert_ge "$(kft_stat events)" 10000
head -n 3000 "$KFT/trace" >trace
assert_ge "$(calls trace | tr ' ' '\n' | sort -u | wc -l)" 10 'different functions'
assert_match "$(<trace)" '^ => [a-z_]'
assert_no_match "$(<trace)" ': kft_\w+\(' "the tracer's own functions"
