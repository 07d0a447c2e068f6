# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The trace file marks lost events at the place where they were lost, with their number and the
# cause. The stats file gives the same numbers.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
put options/stack 0
put buffer_size_kb 16
pin 1

fx leaf 1000
mapfile -t trace < <(events)
gone=$((1001 - ${#trace[@]}))
assert_eq "${trace[0]}" "CPU:1 [LOST $gone EVENTS] (overwritten)"
assert_match "${trace[1]}" "fx_leaf\($(printf %#x "$gone"),"
assert_match "${trace[-1]}" 'fx_leaf\(0x3e7,'
assert_eq "$(kft_stat events) $(kft_stat overwritten) $(kft_stat lost)" "1000 $gone 0"

put options/overwrite 0
clear_trace
fx leaf 1000
mapfile -t trace < <(events)
gone=$((1001 - ${#trace[@]}))
assert_match "${trace[0]}" 'fx_leaf\(0x0,'
assert_eq "${trace[-1]}" "CPU:1 [LOST $gone EVENTS] (full)"
assert_eq "$(kft_stat lost) $(kft_stat lost_full) $(kft_stat overwritten)" "$gone $gone 0"
assert_eq "$(kft_stat cpu0_events) $(kft_stat cpu1_events)" "0 $((1000 - gone))"

clear_trace
# "wrapping" is a state, and every other key is a count.
assert_no_match "$(grep -v '^wrapping ' "$KFT/stats")" ' [1-9]'
