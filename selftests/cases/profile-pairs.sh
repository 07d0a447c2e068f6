# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # kftrace reads $retval
# "kftrace profile --pair" finds a planted leak with its stack, times a contended mutex without the
# wait for it, and says that a pause makes a leftover uncertain.
# needs: btf
# kernels: 6.12
. "$(dirname "$0")/../harness/lib.sh"

# pairs PAIR FILTER: applies jq's FILTER to the JSON lines, and prints one line.
pairs() {
	kftrace profile --json --pair "$1" | jq -c "$2" | paste -sd ' '
}

load_fixture pool
load_kftrace
record=(kftrace record --debuginfo "$MODULES/pool.ko")
pool=/sys/module/pool/parameters
buffers='pool_alloc:$retval => pool_free:buffer'

"${record[@]}" --graph --stack -l pool_alloc -l pool_free -l pool_send -- sh -c "
	echo 16 >$pool/send; echo 0 >$KFT/tracing_on; echo 1 >$KFT/tracing_on; echo 8 >$pool/send"
kftrace profile --pair "$buffers" | tee text
assert_match "$(<text)" '^# 18 pairs, 3 left over \(2 uncertain\), 3 failed$'
assert_match "$(<text)" '^3 left over \(2 uncertain\): pool_alloc <-pool_send\+0x'
assert_match "$(<text)" 'pool_alloc\(size=79\), by sh-.*; uncertain: tracing was paused or changed$'
assert_match "$(<text)" '^ => vfs_write$'
assert_eq "$(pairs "$buffers" 'select(.type == "unmatched") | [.args.size, .stack[1].args.id, .uncertain]')" \
	'[71,7,true] [79,15,true] [71,7,false]'
assert_eq "$(pairs 'pool_alloc:$retval if size < 70 => pool_free:buffer' \
	'select(.type == "pairs") | [.count, .leftovers, .unmatched_releases]')" '[10,0,8]'
assert_exits 1 'no function in the trace' kftrace profile --pair 'pool_alloc:$retval => pool_fre:buffer'

"${record[@]}" -g pool_hold -l mutex_lock -l mutex_unlock -- \
	sh -c "for i in 1 2 3; do echo 200 >$pool/hold & done; wait"
kftrace profile --pair 'mutex_lock:lock => mutex_unlock:lock'
# pool_hold() first drops the lock of the parameters, then takes its own, and ends with the former.
kftrace report --json >events
site=$(jq -s 'map(select(.func == "mutex_lock"))[0].call_site' events)
read -r count median total <<<"$(pairs 'mutex_lock:lock => mutex_unlock:lock' \
	".sites[]? | select(.call_site == $site) | .count, .p50_ns, .total_ns")"
assert_eq "$count" 3 holds
assert_ge "$median" 200000000 'a hold of 200 ms'
assert_eq "$total" "$(jq -s '
	map(select(.func == "mutex_lock" or .func == "mutex_unlock")) | group_by(.tid) |
	map(.[4].ts - .[3].ts) | add' events)" 'the time from each return of mutex_lock to mutex_unlock'
