# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Times uvm-touch under each tracer, in a guest that counts instructions.
# drivers: uvm
. "$(dirname "$0")/rounds.sh"

load_uvm
untraced_rounds

put "$TRACEFS/buffer_size_kb" "$BUFFER_KB"
measure_attach counted
ftrace_attach
ftrace_rounds entry
put "$TRACEFS/options/func_stack_trace" 1
ftrace_rounds stack
put "$TRACEFS/options/func_stack_trace" 0
put "$TRACEFS/current_tracer" function_graph
ftrace_rounds graph
put "$TRACEFS/current_tracer" nop

load_stub
load_kftrace
put "$KFT/buffer_size_kb" "$BUFFER_KB"
put "$KFT/options/stack" 0
put "$KFT/filter" "$DRIVER"
kftrace_rounds entry
put "$KFT/options/stack" 1
kftrace_rounds stack
put "$KFT/options/stack" 0
put "$KFT/options/graph" 1
kftrace_rounds graph
rmmod kftrace
