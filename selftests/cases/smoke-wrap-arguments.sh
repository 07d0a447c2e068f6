# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A function whose return is hooked gets all its arguments and gives back all its result, with no
# types known and whatever its rule says. The fixtures check the values, and fail the write if one
# is wrong.
# needs: gcc
# timeout: 300
. "$(dirname "$0")/../fixtures/graph.sh"

# assert_calls COUNT: that many calls have been recorded with their returns.
assert_calls() {
	assert_eq "$(kft_stat events)" $((2 * $1)) events
	assert_nothing_missed
}

run_prototypes() {
	echo 1 >/sys/module/prototypes/parameters/run
}

# check SPEC: traces the fixtures with this fetch spec in the rules.
check() {
	local wrapping=0 large=6 wrapped

	! kernel_has wrap || wrapping=$(<"$KFT/options/wrap")
	! kernel_has x86 || large=9
	put filter "abi_*:mod:fixture $1"$'\n'"proto_*:mod:prototypes $1"

	# A tail call from a wrapped function shares its frame of the stub, and is not counted.
	clear_trace
	fx abi
	fx hardirq abi
	assert_calls 102
	assert_hooks $((102 - 12 * wrapping)) 0 'small frames'

	clear_trace
	fx abi_large
	assert_calls "$large"
	assert_hooks 0 "$large" 'large frames'

	# With some seeds, a few of the callers have large frames.
	clear_trace
	run_prototypes
	run_prototypes
	assert_calls 400
	wrapped=$(kft_stat calls_wrapped)
	assert_hooks "$wrapped" $((400 - wrapped)) prototypes
	assert_ge "$wrapped" $((360 * wrapping)) 'prototypes wrapped'
	echo "$(hooks) prototypes wrapped and not"
}

load_fixture prototypes
graph_fixture ''
fx abi
fx abi_large
run_prototypes

check ''
check '{ args=0 }'

# Here only the last function of a chain of tail calls is wrapped.
put filter abi_twelve
clear_trace
fx abi
assert_hooks 12 0

put options/wrap 0
check ''

if kernel_has x86; then
	rmmod kftrace kftrace_stub
	load_fixture kftrace_stub ibt=1
	load_kftrace
	put options/stack 0
	put options/graph 1
	check '{ args=0 }'
fi
