# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A PMU's counters. On this guest an instruction takes one cycle and one nanosecond, so a call's
# duration says what they must count.
# needs: arm64
# kernels: arm64-newest
# boot: icount
# timeout: 400
. "$(dirname "$0")/../fixtures/graph.sh"

# of FUNCTION EXPRESSION: evaluates it for each return of the function.
of() {
	jq "select(.type == \"exit\" and .func == \"$1\") | $2" dump.json
}

# spin: 20 million instructions that no other task preempts.
spin() (
	chrt -fp 50 $BASHPID
	fx spin 20000
)

load_fixture fixture
load_kftrace
kftrace start -l fx_spin,fx_hold --counter cycles,instructions,r08
start_sleeper hold 7
spin
wake_sleeper
kftrace dump --json >dump.json
grep -v '^#' "$KFT/trace"

# The clock and the counters are read at slightly different places in the tracer.
for name in cycles instructions r08; do
	assert_le "$(of fx_spin ".counters.$name - .duration_ns | fabs")" 2000 "$name"
	assert_ge "$(of fx_hold ".counters.$name")" 1000 "$name"
	assert_le "$(of fx_hold ".counters.$name")" 200000 "$name"
done
assert_ge "$(of fx_hold .duration_ns)" 20000000

# The PMU has six general counters. The old set goes on counting when a new one does not fit.
before=$(<"$KFT/filter")
printf '+counter r%s\n' 8 08 008 0008 00008 000008 0000008 >seven
assert_fails dd if=seven of="$KFT/filter" conv=fsync status=none
assert_match "$(<"$KFT/error_log")" "CPU 0 has no counter left for 'r0000008'"
assert_fails put filter '+counter LLC-store-misses'
assert_match "$(<"$KFT/error_log")" "this machine has no counter 'LLC-store-misses'"
assert_eq "$(<"$KFT/filter")" "$before"

# The PMU's own driver can be traced, and is not traced when kftrace calls it.
echo 'armpmu_* armv8pmu_*' >>"$KFT/filter"
clear_trace
spin
kftrace dump --json >dump.json
assert_le "$(of fx_spin '.counters.instructions - .duration_ns | fabs')" 20000
assert_eq "$(of armpmu_read .func)" ''
