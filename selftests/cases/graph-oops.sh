# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An oops kills a task inside calls whose returns are hooked, and the machine goes on. The calls
# that the task makes as it exits are not shown beneath the calls that it died in.
# kernels: newest 6.12 6.1 arm64
# boot: dies
# expect: Kernel panic - not syncing: sysrq triggered crash
# allow: BUG: kernel NULL pointer|Oops|Unable to handle kernel NULL
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

echo 0 >/proc/sys/kernel/panic_on_oops
load_fixture bugs
# free_pgtables() is called as the task exits, deeper in the stack than the calls that it died in.
# So its depth alone would make it look like their child.
graph_fixture 'buggy_outer buggy_middle buggy_oops vfs_write free_pgtables fx_[abc]' \
	'vfs_write fx_a'
(echo oops 40 >/proc/bugs) &
victim=$!
wait "$victim" || true
assert_match "$(dmesg)" 'buggy_oops\+0x'
assert_eq "$(tree "$victim" | grep -v '}' | sed 's/(.*//' | xargs)" \
	'vfs_write buggy_outer buggy_middle buggy_oops'
assert_eq "$(tree "$victim" | grep -c 'no return recorded')" 4

# "kftrace doctor" predicts correctly whether the kernel's own backtrace names the caller of a
# hooked call.
wanted_status=warn
! dmesg | grep -qE '\] +buggy_outer\+0x' || wanted_status=ok
assert_eq "$(kftrace doctor --json | jq -r 'select(.check == "oops").status')" "$wanted_status" doctor

put roots fx_a
clear_trace
fx chain 1
chain_tree 1 | assert_tree
assert_nothing_missed
rmmod kftrace

# End the guest with a panic. The dead task still holds /proc/bugs, so bugs.ko can never be
# unloaded.
echo c >/proc/sysrq-trigger
