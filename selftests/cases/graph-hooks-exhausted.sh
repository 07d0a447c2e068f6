# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When the pool of the kernel's return hook runs out, the calls that it has no room for are counted
# as lost. The other calls are still paired with their own returns.
# needs: return-pool
# kernels: 6.1 6.12
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture fx_recurse
for _ in 1 2 3 4; do
	start_sleeper recurse 199 1
done
fx release
wait

# Each call returns its argument, which shows whether a return is paired with the right entry.
events | awk -F '|' '
	match($3, /^( *)fx_recurse\((0x\w+)/, m) { entries++; open[task(), m[1]] = m[2] }
	match($3, /^( *).*= (0x\w+) /, m) { returns++; wrong += open[task(), m[1]] != m[2] }
	function task() { return gensub(/.*-/, "", 1, $1) + 0 }
	END { print entries + 0, returns + 0, wrong + 0 }' >counts
read -r entries returns wrong <counts
missed=$(kft_stat lost_missed)
assert_ge "$missed" 1
assert_eq $((entries + missed)) 800 'calls recorded or counted'
assert_eq "$returns" "$entries" returns
assert_eq "$wrong" 0 'mispaired returns'
assert_match "$(events)" 'LOST [0-9]+ EVENTS'
