# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Stacks stay complete when other tracers hook the same returns, whichever tracer attached first.
. "$(dirname "$0")/../fixtures/other_tracers.sh"

# check LABEL [FRAMES]: the stacks of "fx chain" match FRAMES, and show no return trampoline.
check() {
	clear_trace
	fx chain 1
	assert_match "$(frames)" "${2:- fx_c fx_b fx_a fx_do_chain fx_job_run }" "$1"
	assert_no_match "$(frames)" 'trampoline|rethook|return_to_handler|0x' "$1"
}

graph_fixture ''
put options/stack 1

start_other_tracers
put filter 'fx_a fx_b fx_c'
check 'ours last'
stop_other_tracers
check 'after the others left'
start_other_tracers
check 'ours first'
