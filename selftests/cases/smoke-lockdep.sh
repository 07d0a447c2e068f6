# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Lockdep finds nothing wrong after a fetch that faults. Nor does it with a graph of RCU's
# functions, although the return hook itself calls some of those.
# needs: lockdep
. "$(dirname "$0")/../fixtures/graph.sh"

load_fixture fixture
load_kftrace
# fx_args() asks lockdep whether interrupts are on.
# shellcheck disable=SC2016 # the module's syntax
put filter 'fx_args { x=+0($arg1):u8 }'
# Repeat the fault, since an interrupt that arrives during it would repair lockdep's state and hide
# the bug. On x86 this address lies just below the kernel's image, where the fetch does not check
# the page tables first, so the read really faults.
for _ in {1..100}; do
	fx args 0xffffffff80000000
done
assert_match "$(<"$KFT/trace")" 'fx_args.*x=<fault>'

put options/stack 0
put options/graph 1
put roots fx_job_run
put filter 'fx_[abc] rcu_*'
assert_ge "$(kft_stat returns_hooked)" 50
clear_trace
fx chain 1
put tracing_on 0
assert_match "$(<"$KFT/trace")" '\} /\* fx_job_run = '
assert_match "$(</proc/lockdep_stats)" 'debug_locks: +1'
