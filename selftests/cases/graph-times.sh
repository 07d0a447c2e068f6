# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A call's duration equals the time between its entry and its exit, and a task's events stay in
# order. That holds when the task changes CPUs, and while the kernel's clock is slewed as fast as
# ntpd and chronyd can.
# kernels: newest arm64
. "$(dirname "$0")/../fixtures/graph.sh"

# slew PPM: changes the clock's rate by that many parts per million. The frequency offset has a
# small range, so whole thousands go into the length of the 10,000 us tick.
slew() {
	local longer=$((($1 - $1 % 1000) / 100))

	busybox adjtimex -q -t $((10000 + longer)) -f $((($1 - 100 * longer) * 65536))
}

trap 'slew 0' EXIT
load_fixture fixture
load_kftrace
kftrace start --graph -l 'vfs_write,fx_[abc],fx_hold,fx_step' -P $$
for ppm in 0 500 -500 80000 -80000; do
	slew "$ppm"
	for x in {1..100}; do
		fx chain "$x"
	done
	hold_twice_across_cpus
done
kftrace stop
kftrace dump --json | jq -r 'select(.func) | "\(.type) \(.tid) \(.depth) \(.ts) \(.duration_ns) \(.cpu)"' >calls
assert_nothing_missed
assert_eq "$(awk '
	function fault(what) { bad++; print what ": " $0 >"/dev/stderr" }
	$1 == "entry" {
		if ($3 != depth[$2]++) fault("depth")
		began[$2, $3] = $4
		cpu[$2, $3] = $6
	}
	$1 == "exit" {
		if ($3 != --depth[$2]) fault("depth")
		if (($4 - began[$2, $3] - $5) ^ 2 > 4) fault("duration since " began[$2, $3])
		calls++
		moved += $6 != cpu[$2, $3]
	}
	END { print (calls >= 2000), (moved >= 10), bad + 0 }' calls)" '1 1 0' 'enough calls, migrations; faults'
