# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Records nvidia-uvm's built-in tests with kftrace and with trace-cmd. The second argument is the
# directory that trace-cmd's packages are unpacked in.
# drivers: uvm
# timeout: 14400
. "$(dirname "$0")/guest.sh"

PEER=$2
# This is enough for one CPU to hold all events of a graph with arguments.
BUFFER_KB=400000
TESTS=(taskset 1 uvm-touch tests)

# peer_record NAME OPTION...: records with trace-cmd into NAME.dat. The file is written to memory
# first, which stands in for a fast disk.
peer_record() {
	trace_cmd "$PEER" record -o "$1.dat" -l "$DRIVER" "${@:2}" >"$RESULTS/$1.dat.log" 2>&1
	mv "$1.dat" "$RESULTS"
}

# ring_record NAME ARGS: records into NAME.kft, with options/args set to ARGS. "kftrace record"
# cannot leave the arguments out, so this fills the ring and then dumps it.
ring_record() {
	put "$KFT/options/args" "$2"
	put "$KFT/trace" ''
	"${TESTS[@]}"
	kftrace_figures "$1.kft"
	kftrace dump -o "$1.kft"
	install -m 644 "$1.kft" "$RESULTS"
}

load_uvm uvm_enable_builtin_tests=1
measure_attach clocked

load_stub
load_kftrace
kftrace record -o default.kft -l "$DRIVER" -- uvm-touch tests 2>"$RESULTS/default.kft.log"
install -m 644 default.kft "$RESULTS"
put "$KFT/buffer_size_kb" "$BUFFER_KB"
put "$KFT/options/stack" 0
put "$KFT/filter" "$DRIVER"
ring_record function 0
rmmod kftrace

peer_record default -p function uvm-touch tests
peer_record function -p function -b "$BUFFER_KB" "${TESTS[@]}"
peer_record graph -p function_graph -b "$BUFFER_KB" "${TESTS[@]}"
put "$TRACEFS/current_tracer" nop
put "$TRACEFS/buffer_size_kb" 4

load_kftrace
put "$KFT/buffer_size_kb" "$BUFFER_KB"
put "$KFT/options/stack" 0
put "$KFT/options/graph" 1
put "$KFT/filter" "$DRIVER"
ring_record graph 0
ring_record graph-args 1
rmmod kftrace
