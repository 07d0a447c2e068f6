# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's function_graph, a kprobe and a kretprobe can be attached to the same functions as
# kftrace, alone or together, before or after it. Each tracer sees what it would see alone. Only the
# functions that are shared stop being wrapped, and only for that time.
. "$(dirname "$0")/../fixtures/other_tracers.sh"

# check_ours LABEL SHARED: of fx_a(), fx_b() and fx_c(), that many are not wrapped.
check_ours() {
	echo "$1"
	clear_trace
	fx chain 1
	fx chain 2
	{ chain_tree 1 && chain_tree 2; } | assert_tree
	assert_hooks $((6 - 2 * $2)) $((2 * $2))
	assert_nothing_missed
}

check_theirs() {
	local theirs

	echo >"$TRACEFS/trace"
	fx chain 1
	theirs=$(<"$TRACEFS/trace")
	[[ $tracer == k* ]] ||
		assert_eq "$(grep -oE '\|  +(fx_[abc]|\})' <<<"$theirs" | tr -d '|\n')" \
			'  fx_a    fx_b      fx_c    }  }' "$theirs"
	[[ ${tracer:-kprobe} != kprobe ]] || assert_match "$theirs" ' in: .* x=0x1\b'
	[[ ${tracer:-kretprobe} != kretprobe ]] || assert_match "$theirs" ' out: .* result=0x19\b'
}

pin 1
graph_fixture ''
for tracer in function_graph kprobe kretprobe ''; do
	shared=3
	[[ $tracer != k* ]] || shared=1
	# On arm64 a kprobe is a breakpoint before the site, and ftrace knows nothing of it.
	[[ $tracer != kprobe ]] || ! kernel_has arm64 || shared=0

	start_other_tracers "$tracer"
	put filter 'fx_a fx_b fx_c'
	check_ours "${tracer:-all} first" "$shared"
	check_theirs
	stop_other_tracers
	check_ours "after ${tracer:-all} left" 0

	start_other_tracers "$tracer"
	check_ours "${tracer:-all} last" "$shared"
	check_theirs
	put filter ''
	check_theirs
	stop_other_tracers
done
