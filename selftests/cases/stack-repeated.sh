# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A stack that keeps recurring is recalled instead of walked. When only an outer frame changes, and
# the stack pointer and the caller stay the same, each event still has its own stack.
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_route_end
# 2,000 events fill several blocks of the ring. A run of 1 is too short to be recalled.
for context in task hardirq; do
	for run in 1 5 100; do
		clear_trace
		fx "$context" routes 2000 "$run"
		events | awk -F '[(,]' '/ <-/ { argument = $2 }
			/=> fx_route_[12]/ { print argument, substr($0, index($0, "fx_route_"), 10) }' |
			sort | uniq -c | xargs >routes
		assert_eq "$(<routes)" '1000 0x1 fx_route_1 1000 0x2 fx_route_2' "$context, runs of $run"
	done
done
