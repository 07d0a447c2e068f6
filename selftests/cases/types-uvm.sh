# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the second page fault of nvidia-uvm, a recording shows the typed arguments and results of the
# driver's policy functions, and a backtrace with the arguments of each of the driver's frames.
# needs: uvm
# kernels: 6.1 6.12
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

thrashing=uvm_perf_thrashing_get_hint
residency=uvm_va_block_select_residency
prefetch=uvm_perf_prefetch_get_hint_va_block

# record NAME OPTION...: records uvm-touch into $OUT/uvm-NAME.kft, and leaves its events in the file
# json.
record() {
	kftrace record --debuginfo "$MODULES/nvidia-uvm.ko" "${@:2}" -- taskset 1 uvm-touch
	install -m 644 trace.kft "$OUT/uvm-$1.kft"
	kftrace report --json >json
}

# second TYPE FUNCTION FILTER: applies the jq FILTER to the function's second event of that TYPE.
# These functions are called once for each fault, so that event belongs to the second fault.
second() {
	jq -cn "[inputs | select(.type == \"$1\" and .func == \"$2\")][1] | $3" json
}

# frame FUNCTION FILTER: applies the jq FILTER to the arguments of that frame in the file stack.
frame() {
	jq -c ".[] | select(.func == \"$1\").args | $2" stack
}

load_uvm
assert_match "$(</sys/module/nvidia_uvm/version)" "^$UVM_VERSION\." version
load_kftrace
record hints --graph -l "$thrashing" -l "$residency" -l "$prefetch" \
	--out "$residency:*read_duplicate" --out "$prefetch:*out_hint"
assert_eq "$(jq -r 'select(.type == "exit").func' json | sort | uniq -c | awk '{ print $1 }' |
	paste -sd ' ')" '24 24 24' 'calls of each'

assert_eq "$(second entry $thrashing .args.address)" $((0x200010000))
assert_eq "$(second exit $thrashing .retval.type)" '"UVM_PERF_THRASHING_HINT_TYPE_NONE"'

names='va_block va_block_context page_index processor_id access_type_mask policy thrashing_hint'
case $UVM_VERSION in
535)	names+=' operation read_duplicate' ;;
550)	names+=' operation hmm_migratable read_duplicate' ;;
esac
assert_eq "$(second entry $residency '.args | keys_unsorted | join(" ")')" "\"$names\""
assert_eq "$(second entry $residency '.args | [.page_index, .processor_id, .operation]')" \
	'[16,{"val":0},"UVM_SERVICE_OPERATION_REPLAYABLE_FAULTS"]'
assert_eq "$(second exit $residency '.out["*read_duplicate"]')" false

assert_eq "$(second entry $prefetch .args.faulted_region)" '{"first":16,"outer":17}'
assert_eq "$(second exit $prefetch '.out["*out_hint"].prefetch_pages_mask.bitmap[0]')" \
	$((0xfffe0000))

# This recording has entries only. Two of the traced functions end in tail calls. The one that is
# called directly gets a frame in the backtrace, and the one that is called through a pointer none.
record backtrace --stack -l 'uvm_vm_fault* uvm_va_space_cpu_fault* uvm_va_block_cpu_fault' \
	-l "block_cpu_fault_locked uvm_va_block_service_locked $prefetch"
second entry $prefetch .stack >stack
assert_eq "$(jq -r '.[] | select(.module == "nvidia_uvm") |
	"\(.func)(\(.args // {} | keys_unsorted | join(" ")))"' stack)" \
"$prefetch(va_block va_block_context new_residency faulted_pages faulted_region bitmap_tree out_hint)
uvm_va_block_service_locked(processor_id va_block block_retry service_context)
block_cpu_fault_locked(va_block va_block_retry fault_addr fault_access_type service_context)
uvm_va_block_cpu_fault(va_block fault_addr is_write service_context)
uvm_va_space_cpu_fault.isra.0(va_space vma vmf is_hmm)
uvm_va_space_cpu_fault_managed(va_space vma vmf)
uvm_vm_fault_wrapper_entry.part.0(vmf)"
assert_eq "$(jq -r '.[] | select(.tail_call).func' stack)" uvm_va_space_cpu_fault_managed
assert_eq "$(frame $prefetch .faulted_region)" '{"first":16,"outer":17}'
assert_eq "$(frame block_cpu_fault_locked '[.fault_addr, .fault_access_type]')" \
	"[$((0x200010000)),\"UVM_FAULT_ACCESS_TYPE_ATOMIC_STRONG\"]"
assert_eq "$(frame uvm_va_block_cpu_fault '[.fault_addr, .is_write]')" "[$((0x200010000)),true]"
assert_eq "$(jq -c '[.[].args.va_block // empty] | [length, (unique | length)]' stack)" '[4,1]' \
	'frames with a va_block, and its values'

# The compiler's clone is passed two members of *vmf in place of vmf. Neither may be shown as vmf.
assert_eq "$(frame uvm_va_space_cpu_fault.isra.0 '[.va_space, .vma, .vmf, .is_hmm]')" \
	"$(second entry uvm_va_space_cpu_fault_managed '.args | [.va_space, .vma, null, false]')"
assert_eq "$(frame uvm_vm_fault_wrapper_entry.part.0 .vmf)" \
	"$(second entry uvm_va_space_cpu_fault_managed .args.vmf)"
assert_match "$(jq -r '.[].func' stack)" '^handle_mm_fault$'
