# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace why" and "kftrace list" explain the functions of nvidia-uvm that the compiler has inlined
# or renamed.
# needs: uvm
# kernels: 6.1 6.12
# drivers: uvm
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

load_uvm
debuginfo=(--debuginfo "$MODULES/nvidia-uvm.ko")

assert_fails kftrace why "${debuginfo[@]}" compute_prefetch_region uvm_va_space_cpu_fault >out
assert_match "$(<out)" '^compute_prefetch_region: it was inlined into \w+.* \[nvidia_uvm\]$'
assert_match "$(<out)" '^uvm_va_space_cpu_fault: .* renamed it to uvm_va_space_cpu_fault\.isra\.0 '
caller=$(awk '/try:/ { print $NF; exit }' out)

kftrace list "${debuginfo[@]}" --file uvm_perf_prefetch.c >out
assert_match "$(<out)" "^${caller}[ .]" 'the caller that was advised can be traced'
assert_match "$(<out)" 'void uvm_perf_prefetch_get_hint_va_block\(uvm_va_block_t \*va_block, .*, uvm_perf_prefetch_hint_t \*out_hint\)$'
assert_match "$(<out)" '^init_bitmap_tree_from_region ' 'a static function'
assert_eq "$(cut -f1 out | grep -vE 'prefetch|bitmap_tree|fault_granularity')" '' "other files' functions"

# The functions that the manual's commands name can all be traced.
kftrace why 'uvm_vm_fault*' 'uvm_unlocked_ioctl*' 'uvm_*gpu_service_replayable_faults' \
	uvm_va_space_cpu_fault_managed uvm_va_block_map uvm_range_tree_add
