# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On 8 CPUs in 2 NUMA nodes, each ring is allocated in its CPU's node, and every CPU's calls are
# recorded while all are busy. A call that sleeps in one node can return in the other.
# needs: numa
# kernels: newest
# cpus: 8
# nodes: 2
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

free_kb() {
	awk '$3 == "MemFree:" { print $4 }' "/sys/devices/system/node/node$1/meminfo"
}

assert_eq "$(cat /sys/devices/system/node/node*/cpulist | xargs)" '0-3 4-7'
graph_fixture 'fx_hold fx_step'

# Rings of 32 MiB take 128 MiB from each node, although the size is written from node 0.
pin 0
before=("$(free_kb 0)" "$(free_kb 1)")
put buffer_size_kb 32768
for node in 0 1; do
	assert_ge $((before[node] - $(free_kb $node))) $((96 * 1024)) "KiB taken from node $node"
done
put buffer_size_kb 1024

start_sleeper hold 7
taskset -pc 7 $! >/dev/null
wake_sleeper
hold_tree 7 | assert_tree
assert_match "$(<"$KFT/trace")" '^ *0\) .*fx_hold\(0x7'
assert_match "$(<"$KFT/trace")" '^ *7\) .*\} /\* fx_hold = 0x7'

kftrace reset
# shellcheck disable=SC2016 # the inner shell expands it
kftrace record --graph -l fx_leaf -- bash -c 'for cpu in {0..7}; do
	taskset -c $cpu sh -c "echo leaf $((500 + cpu)) >/proc/fixture" &
done; wait'
kftrace report --json >json
for type in entry exit; do
	assert_eq "$(jq -cs --arg type $type \
		'[.[] | select(.type == $type)] | group_by(.cpu) | map(length)' json)" \
		'[500,501,502,503,504,505,506,507]' "$type records by CPU"
done
assert_eq "$(jq -s '[.[].ts // empty] | . == sort' json)" true 'in time order'
assert_no_match "$(<json)" '"type":"lost"'
