# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --ustack names the callers in a program without frame pointers, which has exited by the time that
# they are unwound. Only the outermost call of a user's task gets them.
. "$(dirname "$0")/../fixtures/ustack.sh"

load_fixture fixture
load_kftrace

kftrace record -F --ustack --graph -l 'security_file_ioctl handle_mm_fault mmap_region' \
	-- user-calls plain threaded forked loaded deep generated faulting signalled 2>err
kftrace report --json >json
user_stacks '.func == "security_file_ioctl"' <json >stacks
assert_eq "$(sed -n 1,4p stacks)" "$PLAIN
$SUBMIT in_thread libc
$SUBMIT forked $MAIN
libc drmIoctl loaded $MAIN"
# 16 KiB hold 15 or 16 of the 30 frames of over 1,000 bytes.
assert_match "$(sed -n 5p stacks)" '^libc gpu\S+( descend){15,17} ustack_cut$'
assert_match "$(<err)" '^kftrace: [0-9]+ of [0-9]+ user stacks were cut'
assert_eq "$(sed -n 6p stacks)" "$SUBMIT ustack_broken"
if kernel_has arm64; then
	# Its signal trampoline has no CFI.
	assert_eq "$(sed -n 7p stacks)" "$SUBMIT on_signal vdso ustack_broken"
else
	assert_eq "$(sed -n 7p stacks)" "$SUBMIT on_signal libc signalled $MAIN"
fi
assert_eq "$(user_stacks '.func == "handle_mm_fault" and any(.ustack[]; .func == "fill")' <json |
	uniq)" "libc fill faulting $MAIN"
assert_match "$(kftrace report -l security_file_ioctl)" \
	'^ => gpu::Queue::submit\(int\) \[user-calls\+0x[0-9a-f]+\]$'
assert_match "$(kftrace export --format folded)" \
	'^_start.*;main[^;]*;plain;gpu::Queue::submit\(int\);ioctl;security_file_ioctl [0-9]+$'

# The module meets each file first while the task has locked its own map, or has interrupts off.
kftrace record -F --ustack -l mmap_region -- user-calls faulting
assert_eq "$(kftrace report --json | user_stacks | uniq)" "ld.so
libc faulting $MAIN"

# outermost COMMANDS OPTION...: prints the entries of those fixture commands, each with a * if it
# has a whole stack that leads through bash's echo.
outermost() {
	# shellcheck disable=SC2016
	kftrace record --ustack -l 'fx_a fx_b fx_c' "${@:2}" -- \
		bash -c 'for how in $0; do echo "$how chain 1" >/proc/fixture; done' "$1"
	kftrace report --json | jq -j 'select(.type == "entry") | .func[3:],
		if .ustack | not then "" elif any(.ustack[]; .func == "echo_builtin") and
			any(.ustack[]; .func == "_start") then "*" else "?" end'
}

assert_eq "$(outermost 'task task hardirq softirq_here worker task')" 'a*bca*bcabcabcabca*bc'
assert_eq "$(outermost 'task task task hardirq' -g fx_b)" 'b*cb*cb*cbc'
if ! kernel_has rt; then
	assert_eq "$(outermost 'noirq task task' --graph --no-wrap)" 'a*bca*bca*bc'
fi
