# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On a terminal, "kftrace dump" folds nvidia-uvm's page faults and fits the width. The recording is
# left in $OUT/uvm-typed.kft for the host.
# needs: uvm
# kernels: 6.12
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

debuginfo=(--debuginfo "$MODULES/nvidia-uvm.ko")

load_uvm
load_kftrace
kftrace start "${debuginfo[@]}" -b 16384 -g 'uvm_vm_fault*' -l :mod:nvidia_uvm
taskset 1 uvm-touch
kftrace stop
kftrace dump "${debuginfo[@]}" -o "$OUT/uvm-typed.kft"
chmod 644 "$OUT/uvm-typed.kft"

script -qec "stty cols 100; kftrace dump ${debuginfo[*]} --no-pager --color never" /dev/null |
	tr -d '\r' >screen
assert_le "$(wc -l <screen)" 299 lines
assert_eq "$(wc -L <screen)" 100 columns
assert_match "$(<screen)" '\| /\* 4 times: \*/$'
assert_match "$(<screen)" '\|   uvm_vm_fault_wrapper_entry\(.*\) = VM_FAULT_NOPAGE /\* 5 times'
