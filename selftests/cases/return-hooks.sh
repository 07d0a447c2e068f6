# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module parameter return_hooks chooses the kind of return hook, and shows which is in use. Each
# kind that the kernel has gives the same graph. A kind that it lacks fails the load.
. "$(dirname "$0")/../fixtures/graph.sh"

parameter=/sys/module/kftrace/parameters/return_hooks
kinds=(kretprobe)
! kernel_has fprobe || kinds=(fprobe kretprobe)

load_fixture fixture
load_kftrace
assert_eq "$(<"$parameter")" "${kinds[0]}" 'the default'
rmmod kftrace

for kind in "${kinds[@]}"; do
	load_kftrace return_hooks="$kind"
	assert_eq "$(<"$parameter")" "$kind"
	put options/graph 1
	put filter 'fx_a fx_b fx_c'
	kretprobes=$(awk '$2 == "r" && /fx_[abc]/ { count++ } END { print count + 0 }' \
		/sys/kernel/debug/kprobes/list)
	assert_eq "$kretprobes" "$([[ $kind == kretprobe ]] && echo 3 || echo 0)" "$kind: kretprobes"
	assert_eq "$(kftrace doctor | grep -cE '^ok +returns .*kretprobes')" $((kretprobes / 3)) doctor

	for context in task noirq nobh; do
		clear_trace
		fx "$context" chain 1
		chain_tree 1 | assert_tree
		assert_match "$(frames)" 'fx_c fx_b fx_a fx_do_chain .*vfs_write' "$kind, $context"
		assert_nothing_missed
	done
	rmmod kftrace
done

assert_refused 'Invalid param' load_kftrace return_hooks=magic
assert_match "$(dmesg)" "return_hooks=magic is not among the kinds .*: ${kinds[*]}$"
