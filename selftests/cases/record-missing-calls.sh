# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# No call is missing without a word: an inlined copy gets a warning, a function that jumped on gets
# its frame, and calls that a condition turned away are counted.
# needs: gcc
# kernels: 6.12
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

types=(--debuginfo "$MODULES/values.ko" --debuginfo "$MODULES/fixture.ko")
run='echo 1 >/sys/module/values/parameters/run'

# stacks VERB FUNCTION: prints the fixtures' frames in each stack, with a '*' after a tail caller.
stacks() {
	kftrace "$1" --json -l "$2" | jq -r 'select(.stack).stack |
		map(select(.func | test("^(case|fx)_(?!job|write|run|command)")) |
		.func + if .tail_call then "*" else "" end) | join(" ")'
}

load_fixture values
load_fixture fixture
load_kftrace

# One pointer calls fx_do_spin() and then fx_do_chain(), from one place at one depth.
kftrace record -b 256 "${types[@]}" --stack -l case_middle,case_last,case_shared \
	--if 'case_tag:tag->id[0] == 0' -l fx_jump,fx_hop,fx_step,fx_do_spin,fx_do_chain -- \
	bash -c "$(declare -f fx); $run; fx tail 1; fx tail 5; fx spin 1; fx chain 1" 2>err
assert_eq "$(grep inlined err)" \
	'kftrace: case_shared is also inlined into case_inlines_it [values], where its calls may not be seen'
assert_match "$(<err)" '1 call of case_tag \[values\] left out by --if$'
assert_no_match "$(<err)" 'never called'

assert_eq "$(stacks report case_last)" 'case_last case_middle* case_first'
assert_match "$(kftrace report -l case_last)" '^ => case_middle\(n=1\) \[tail call\]$'
tails=$'fx_step fx_hop* fx_jump* fx_tails fx_do_tail\nfx_step fx_tails fx_do_tail'
assert_eq "$(stacks report fx_step)" "$tails"$'\n'"$tails"
assert_eq "$(stacks report fx_do_chain)" fx_do_chain 'the next call through a pointer'
assert_match "$(kftrace export --format folded)" ';case_first;case_middle;case_last 1$'
assert_match "$(kftrace export --format perfetto)" '"stack":\["case_middle \[tail call\]","case_first"'
assert_match "$(kftrace graph)" 'case_last +\(tail call\)'

for graph in '' --graph; do
	kftrace start -b 256 "${types[@]}" --stack $graph -l fx_jump,fx_hop,fx_step,case_shared 2>err
	assert_match "$(<err)" 'case_shared is also inlined into case_inlines_it'
	fx tail 1
	assert_eq "$(stacks dump fx_step)" "$tails" "dump $graph"
	kftrace dump -o trace.kft
	assert_eq "$(stacks report fx_step)" "$tails" "dump -o $graph"
done
