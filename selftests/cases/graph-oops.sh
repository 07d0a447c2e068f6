# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A WARN and an oops beneath wrapped calls print the true callers. The oops kills its task, and the
# machine goes on. The calls that the task makes as it exits are not shown beneath the calls that it
# died in.
# kernels: newest 6.12 6.1 arm64 arm64-newest debug
# boot: dies
# expect: Kernel panic - not syncing: sysrq triggered crash
# allow: WARNING: .*buggy_warn
# allow: BUG: kernel NULL pointer|Oops|Unable to handle kernel NULL
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

# Prints the callers of the bug in the kernel's backtrace, from buggy_middle() to vfs_write(). A
# frame that the kernel only guesses at has a question mark, and so is left out. arm64 names the
# stub's frame after its label kftrace_stub_return.
callers() {
	dmesg | sed -nE 's/^\[[ 0-9.]+\] +([a-z_]+)\+0x.*/\1/p' |
		sed -n '/^buggy_middle$/,/^vfs_write$/p' | sed 's/stub_return/stub/' | xargs
}

echo 0 >/proc/sys/kernel/panic_on_oops
load_fixture bugs
echo warn 1 >/proc/bugs
untraced=$(callers)
assert_match "$untraced" '^buggy_middle buggy_outer bugs_write .*vfs_write$'
# The stub's frames show, after each function that was wrapped.
wrapped=${untraced/buggy_middle buggy_outer/buggy_middle kftrace_stub buggy_outer kftrace_stub}

# free_pgtables() is called as the task exits, deeper in the stack than the calls that it died in.
# So its depth alone would make it look like their child.
graph_fixture 'buggy_outer buggy_middle buggy_oops buggy_warn free_pgtables fx_[abc]' buggy_outer
if kernel_has wrap; then
	dmesg -C
	echo warn 1 >/proc/bugs
	assert_hooks 3 0 WARN
	assert_eq "$(callers)" "$wrapped" WARN
fi

put roots 'vfs_write fx_a'
dmesg -C
(echo oops 40 >/proc/bugs) &
victim=$!
wait "$victim" || true
assert_match "$(dmesg)" 'buggy_oops\+0x'
assert_eq "$(tree "$victim" | grep -v '}' | sed 's/(.*//' | xargs)" \
	'vfs_write buggy_outer buggy_middle buggy_oops'
assert_eq "$(tree "$victim" | grep -c 'no return recorded')" 4
! kernel_has wrap || assert_eq "$(callers)" "$wrapped" oops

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
