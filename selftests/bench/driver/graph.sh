# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Times uvm-touch under each tracer's graph of the whole driver, in a guest that counts
# instructions. kftrace has the driver's types.
# drivers: uvm
. "$(dirname "$0")/rounds.sh"

load_uvm
untraced_rounds

put "$TRACEFS/buffer_size_kb" "$BUFFER_KB"
put "$TRACEFS/set_ftrace_filter" "$DRIVER"
put "$TRACEFS/current_tracer" function_graph
figure sites "$(hooked_sites)"
ftrace_rounds graph
put "$TRACEFS/current_tracer" nop

load_stub
load_kftrace
kftrace start --graph -l "$DRIVER" -b "$BUFFER_KB" --debuginfo "$MODULES/nvidia-uvm.ko"
figure specs "$(grep -c '{' "$KFT/filter")"
kftrace_rounds graph
figure wrapped "$(kft_stat calls_wrapped || echo 0)"
kftrace dump --debuginfo "$MODULES/nvidia-uvm.ko" -l 'uvm_vm_fault*' >faults
assert_match "$(<faults)" 'uvm_vm_fault\w*\(vmf=0x'
