# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A call's duration is at least the time that it spun for, and at most the time that its caller
# measured. It is flagged with the character for its size, as in function_graph.
# kernels: 6.1 6.12 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture fx_spin
marks=' +!#*@$'
for us in 0 11 101 1001 10001 100001 1000001; do
	clear_trace
	fx spin "$us"
	ns=$(duration_ns fx_spin)
	elapsed=$(fx_stat elapsed_ns)
	# The trace and the fixture read different clocks: allow them 1%.
	assert_ge "$ns" $((us * 990)) "spin $us"
	assert_le "$ns" $((elapsed + elapsed / 100)) "spin $us"

	# A long duration is printed with fewer digits, so one that reads as exactly a threshold may
	# have either flag. Take the last line, because a call that has changed CPUs takes two.
	line=$(events | tail -n 1)
	mark=${line#*| }
	size=0
	for ((bound = 10000; ns > bound && size < 6; bound *= 10)); do
		size=$((size + 1))
	done
	[[ ${marks:size:1 + (ns == bound)} == *"${mark:0:1}"* ]] || fail "wrong mark: $line"
done
