# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each mode of "kftrace profile" agrees with "kftrace report" on nvidia-uvm's page faults.
# after: record-uvm
# needs: uvm
# kernels: 6.1
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

root=uvm_vm_fault_wrapper_entry
cp "$OUT/uvm-faults.kft" trace.kft
kftrace report --json >events
kftrace profile --json >table 2>err
assert_eq "$(<err)" ''

jq -sc 'map(select(.type == "exit")) | group_by(.addr)[] |
	[.[0].func, length, (map(.duration_ns) | (add / length | floor), max)]' events | sort >wanted
jq -c '[.func, .calls, .mean_ns, .max_ns]' table | sort >found
assert_same found wanted 'calls, mean and maximum'
assert_eq "$(jq -s 'map(.calls) | add' table)" "$UVM_CALLS" calls
assert_eq "$(jq -s 'map(select(.type == "entry")) | length' events)" "$UVM_CALLS" entries
assert_eq "$(jq -s 'map(.func) | unique | length' table)" "$UVM_NAMES" names
assert_eq "$(wc -l <table)" "$UVM_FUNCTIONS" 'functions, of which some share a name'
assert_match "$(kftrace profile)" "^ +24 .* $root(  \(tracer [0-9]+%\))?\$"

faults=$(jq -sc 'map(select(.type == "exit" and .depth == 0) | .duration_ns) | sort | reverse' events)
assert_eq "$(jq -c "select(.func == \"$root\") | [.calls, .total_ns, .p50_ns]" table)" \
	"$(jq -c '[24, add, .[12]]' <<<"$faults")"
assert_eq "$(kftrace profile --hist $root --json | jq -s '[.[0].buckets[].calls] | add')" 24

kftrace profile --slowest 24 $root --json >slowest
assert_eq "$(jq -sc 'map(.slow.duration_ns)' slowest)" "$faults" 'the slowest'
assert_eq "$(jq .typical.duration_ns slowest | uniq)" "$(jq '.[12]' <<<"$faults")" 'the typical'
assert_eq "$(jq -s '[.[].tree[].slow.calls] | add' slowest)" "$UVM_CALLS" 'calls in the trees'

assert_eq "$(kftrace profile --diff trace.kft --json | jq -sc '[length, ([.[].change[]] | unique)]')" \
	"[$(wc -l <table),[0]]" 'the difference from itself'
