# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The static graph of nvidia-uvm shows the path of a GPU fault, which cannot run here. It also has
# the calls that a recording saw the driver make.
# needs: uvm
# kernels: 6.1
# after: record-uvm
# packages: graphviz
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

module=$MODULES/nvidia-uvm.ko
recording=$OUT/uvm-faults.kft
lacking='__do_fault uvm_vm_fault_wrapper_entry'
case $UVM_VERSION in
535)
	unrecorded='' gpu_only=block_gpu_map_to_2m ;;
550)
	# This function is declared inline, so it cannot be traced, but the compiler has not inlined
	# it.
	unrecorded=uvm_perf_event_notify_cpu_fault gpu_only=block_map_gpu_to
	lacking+=$'\nblock_cpu_fault_locked uvm_perf_event_notify' ;;
esac

kftrace graph --static "$module" --root 'uvm_*gpu_service_replayable_faults' >path
for step in fetch_fault_buffer_entries preprocess_fault_batch service_fault_batch; do
	assert_match "$(<path)" "^[|\`]- $step( |\$)"
done
assert_match "$(<path)" '[-] uvm_va_block_service_locked'

# Count the calls on each edge as "CALLS CALLER CALLEE", once from the nesting in report and once
# from graph.
kftrace report --json --raw "$recording" |
	jq -r 'select(.type == "entry") | "\(.depth) \(.func) \(.caller)"' |
	awk '{ open[$1] = $2; calls[($1 ? open[$1 - 1] : $3) " " $2]++ }
	     END { for (edge in calls) print calls[edge], edge }' | sort >reported
kftrace graph --json "$recording" >recorded.json
kftrace graph --json -i "$recording" --static "$module" >joined.json 2>err
for json in recorded.json joined.json; do
	jq -r 'select(.state == "taken" and .calls) | "\(.caller) \(.callee) \(.calls)"' "$json" |
		sed 's/#[0-9]*//g' |
		awk '{ calls[$1 " " $2] += $3 } END { for (edge in calls) print calls[edge], edge }' |
		sort >graphed
	assert_same graphed reported "$json"
	assert_eq "$(jq -s 'map(select(.type == "function").calls) | add' "$json")" "$UVM_CALLS" calls
done
assert_eq "$(jq -r 'select(.state == "taken" and .calls == null).caller' recorded.json joined.json)" \
	"$unrecorded" 'callers that only the code shows'

kftrace graph --json --static "$module" |
	jq -r 'select(.type == "edge") | "\(.caller) \(.callee)"' | sed 's/#[0-9]*//g' | sort -u >code
assert_eq "$(cut -d ' ' -f 2- reported | sort | comm -23 - code)" \
	"$lacking" 'calls that the code lacks'
assert_eq "$(jq -r 'select(.static == false) | "\(.caller) \(.callee)"' joined.json | sort)" \
	"$lacking" 'the same, with namesakes kept apart'
assert_no_match "$(<err)" 'has no call|could not be decoded'
assert_match "$(<joined.json)" \
	"\"uvm_va_block_map\",\"callee\":\"$gpu_only\",\"state\":\"never taken\""

kftrace graph "$recording" --format dot | dot -Tsvg >picture.svg 2>err
assert_eq "$(<err)" '' "dot's complaints"
assert_eq "$(grep -c 'class="node"' picture.svg)" "$(grep -c '"type":"function"' recorded.json)"
kftrace graph "$recording" -o "$OUT/uvm-graph.png"
assert_eq "$(head -c 4 "$OUT/uvm-graph.png" | tail -c 3)" PNG
