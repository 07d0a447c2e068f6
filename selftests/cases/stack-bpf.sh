# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A BPF program that is attached to a function does not change the stacks that pass through that
# function.
# needs: bpf-trampolines gcc
# kernels: 6.12 newest arm64-newest
. "$(dirname "$0")/../fixtures/graph.sh"

# stacks COMMAND [KIND FUNCTION]: prints the frames that a fixture command records, optionally with
# a BPF program of that KIND on FUNCTION.
stacks() {
	clear_trace
	${2:+bpf-attach "$2" "$3"} sh -c "echo $1 >/proc/fixture"
	frames
}

# unchanged COMMAND KIND FUNCTION: the frames are the same with the BPF program as without it.
unchanged() {
	local plain

	plain=$(stacks "$1")
	assert_match "$plain" " ${3#*:} " "$1 without BPF"
	assert_eq "$(stacks "$@")" "$plain" "$*"
}

trace_fixture fx_c
put options/verify_stacks 1
unchanged 'chain 1' fentry vfs_write
unchanged 'chain 1' fexit vfs_write
# The interrupt arrives at a different place each time, so compare only the frames from fx_write
# outwards.
plain=$(stacks 'hardirq chain 1')
assert_eq "$(stacks 'hardirq chain 1' fexit vfs_write | grep -o ' fx_write .*')" \
	" fx_write ${plain##* fx_write }" 'in an interrupt'

# The security hooks are the only functions that accept an fmod_ret program on every kernel.
put tasks 'comm sh'
put filter 'security_file_open apparmor_file_open'
plain=$(stacks 'chain 1' | grep -o 'apparmor_file_open security_file_open \w* \w*' | sort -u)
assert_match "$plain" ' do_dentry_open '
assert_eq "$(stacks 'chain 1' fmod_ret security_file_open |
	grep -oE 'apparmor_file_open( \S+){3}' | sort -u)" "$plain" fmod_ret
assert_no_match "$(frames)" '0x|\.\.\.' fmod_ret
put tasks ''

# In a graph, kftrace hooks the return of the same function as the BPF program.
put options/graph 1
put roots proc_reg_write
put filter 'proc_reg_write fx_c'
unchanged 'chain 1' fexit proc_reg_write
assert_nothing_missed
put roots ''

if kernel_has module-btf; then
	put filter 'fx_a fx_b fx_c'
	unchanged 'chain 1' fexit fixture:fx_b
	chain_tree 1 | assert_tree
	put filter 'fx_tails fx_jump fx_hop fx_step'
	unchanged 'tail 1' fexit fixture:fx_jump
	assert_nothing_missed

	# For a call from inside the BPF program, the program's own frame has no name. The function
	# that it is attached to, and that function's callers, are all there.
	put options/graph 0
	put filter bpf_get_numa_node_id
	assert_match "$(stacks 'chain 1' fentry fixture:fx_b)" \
		'^bpf_get_numa_node_id 0x\w+ fx_b fx_a fx_do_chain .*(entry_SYSCALL_64\w*|el0t_64_sync)$'

	# report finds a frame's arguments by its place on the stack, which the BPF trampoline must
	# not disturb.
	put options/verify_stacks 0
	kftrace record --debuginfo "$MODULES/fixture.ko" --stack -l 'fx_[abc]' -- \
		bpf-attach fexit fixture:fx_b sh -c 'echo chain 1 >/proc/fixture'
	assert_eq "$(kftrace report --json |
		jq -c 'select(.func == "fx_c") | [.stack[1:3][] | [.func, .args]]')" \
		'[["fx_b",{"x":1,"y":11}],["fx_a",{"x":1}]]'
fi
assert_eq "$(kft_stat stacks_disagreed)" 0
