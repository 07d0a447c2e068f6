# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace's graph of nvidia-uvm's page faults equals that of the kernel's function_graph, call for
# call. The recording is left in $OUT/uvm-faults.kft for host cases.
# needs: uvm
# kernels: 6.1
# drivers: uvm
# timeout: 1200
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

# Prints "DEPTH FUNCTION" for each call in the text of either tracer.
calls() {
	awk -F '|' '!/^#/ && match($NF, /^ +[A-Za-z_][A-Za-z0-9_.]*/) {
		name = substr($NF, 1, RLENGTH)
		print gsub(/ /, "", name) / 2 - 1, name
	}'
}

load_uvm
echo 8192 >"$TRACEFS/buffer_size_kb"
echo ':mod:nvidia_uvm' >"$TRACEFS/set_ftrace_filter"
echo 'uvm_vm_fault*' >"$TRACEFS/set_graph_function"
echo function_graph >"$TRACEFS/current_tracer"
taskset 1 uvm-touch
calls <"$TRACEFS/trace" >"$OUT/uvm-tree.ftrace"
echo nop >"$TRACEFS/current_tracer"
echo >"$TRACEFS/set_graph_function"

load_kftrace
kftrace record -g 'uvm_vm_fault*' -l :mod:nvidia_uvm -- taskset 1 uvm-touch 2>err
cat err
install -m 644 trace.kft "$OUT/uvm-faults.kft"
kftrace report --no-fold >text
calls <text >"$OUT/uvm-tree.kftrace"

assert_match "$(<err)" ' 0 lost$'
assert_eq "$(grep -cE 'missed|inferred|recorded' text || true)" 0 'calls without a return'
assert_same "$OUT/uvm-tree.kftrace" "$OUT/uvm-tree.ftrace" 'the tree'
assert_eq "$(grep -c '^0 ' "$OUT/uvm-tree.kftrace")" 24 faults
assert_eq "$(wc -l <"$OUT/uvm-tree.kftrace")" "$UVM_CALLS" calls
