# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A BPF fentry or fexit program can be attached to a traced function, before kftrace, after it, or
# during a wrapped call. Both see every call. Calls are wrapped again when the program has gone.
# needs: bpf-trampolines wrap
# kernels: 6.12 newest arm64-newest
. "$(dirname "$0")/../fixtures/graph.sh"

STATS=/proc/sys/kernel/bpf_stats_enabled

# attach KIND: attaches a program to proc_reg_write(), which runs the fixture's commands. It stays
# for as long as the process $program.
attach() {
	bpf-attach "$1" proc_reg_write sleep infinity &
	program=$!
	wait_until 60 is_asleep "$program" sleep
}

runs() {
	cat "/proc/$program/fdinfo/"* | awk '$1 == "run_cnt:" { print $2 }'
}

# run_chain: makes one call of proc_reg_write(), which returns the size of the command.
run_chain() {
	clear_trace
	fx chain 1
	assert_eq "$(tree | sed '1s/(.*)//')" "proc_reg_write {
  fx_c(0x1); /* = 0x18 */
} /* proc_reg_write = 0x8 */"
	assert_nothing_missed
}

check_both() {
	local before

	before=$(runs)
	run_chain
	assert_hooks 1 1 "$1"
	assert_eq "$(runs)" $((before + 1)) "$1: runs of the program"
}

is_wrapped() {
	run_chain
	[[ $(hooks) == '2 0' ]]
}

# The kernel may take the program off a little after its process has gone.
detach() {
	kill "$program"
	wait "$program" || true
	wait_until 20 is_wrapped
}

trap 'echo 0 >$STATS' EXIT
echo 1 >"$STATS"
graph_fixture ''
for kind in fentry fexit; do
	put filter ''
	attach "$kind"
	put filter 'proc_reg_write fx_c'
	check_both "$kind first"
	detach

	clear_trace
	start_sleeper hold 7
	sleeper=$!
	assert_hooks 1 0
	attach "$kind"
	fx release
	wait "$sleeper"
	assert_match "$(tree "$sleeper")" 'proc_reg_write.* = 0x7 '
	check_both "$kind last"
	detach
done
