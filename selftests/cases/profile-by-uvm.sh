# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "profile --by" gives nvidia-uvm's fault latency by processor and by CPU, and its ioctls by command.
# Each row equals a sum that jq makes from the events.
# needs: uvm
# kernels: 6.12
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

service=uvm_va_block_service_locked

# assert_rows FUNC EXPR FILTER: the rows of --by FUNC:EXPR are those of the calls of FUNC, grouped
# by the jq FILTER. That gets a call's entry, with its duration_ns and retval.
assert_rows() {
	kftrace profile --json --by "$1:$2" >rows
	jq -sc 'map([.value, .calls, .total_ns, .max_ns]) | sort[]' rows >found
	jq -sc "map(select(.func == \"$1\")) | group_by(.call) |
		map(.[0] + (.[1] | {duration_ns, retval})) | group_by($3) |
		map([(.[0] | $3), length, (map(.duration_ns) | add, max)]) | sort[]" events >wanted
	assert_same found wanted
}

load_uvm
load_kftrace
kftrace record --debuginfo "$MODULES/nvidia-uvm.ko" --graph -l $service -l uvm_ioctl \
	--arg "$service:va_block->start" \
	-- sh -c 'taskset 1 uvm-touch; taskset 2 uvm-touch; uvm-touch overlap'
install -m 644 trace.kft "$OUT/uvm-by.kft"
kftrace report --json >events

assert_rows $service processor_id .args.processor_id
assert_eq "$(jq -c '[.value, .calls]' rows)" '[{"val":0},48]'
assert_rows $service cpu .cpu
assert_eq "$(jq -sc 'map([.value, .calls]) | sort' rows)" '[[0,24],[1,24]]'
assert_rows $service 'va_block->start' '.args["va_block->start"]'
assert_eq "$(wc -l <rows)" 4 'blocks of 2 MiB'
assert_rows $service "\$retval" .retval
assert_rows uvm_ioctl caller .caller
assert_rows uvm_ioctl task '"\(.comm)-\(.tid)"'
assert_eq "$(wc -l <rows)" 3 tasks
assert_rows uvm_ioctl cmd .args.cmd
assert_eq "$(jq "select(.value == $((0x30000001))).calls" rows)" 3 'calls of UVM_INITIALIZE'

assert_eq "$(kftrace profile --hist $service --by cpu --json |
	jq -c '[.value, (.buckets | map(.calls) | add)]')" $'[0,24]\n[1,24]'
assert_exits 1 "try: kftrace record --arg '$service:va_block->end'" \
	kftrace profile --by "$service:va_block->end"
