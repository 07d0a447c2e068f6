# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace record" says how many calls of a root or of a named function each option has left out. It
# reports a function as never called only if it really was not called.
# kernels: newest 6.1
# timeout: 300
. "$(dirname "$0")/../fixtures/fixture.sh"

# assert_summary LINES OPTION... -- SCRIPT: recording the bash SCRIPT prints these lines after the
# first line of its summary.
assert_summary() {
	kftrace record -b 64 "${@:2:$#-2}" bash -c "$(declare -f fx fx_in_other_task); ${!#}" 2>err
	assert_eq "$(sed '/^kftrace: tracing adds /d' err | sed '1d; s/^kftrace: //')" "$1" "${*:2}"
}

# fx_in_other_task COMMAND...: has a task outside the recorded command run that fixture command.
fx_in_other_task() {
	echo "$*" >orders
	read -r <replies
}

load_fixture fixture
load_kftrace
mkfifo orders replies
while read -ra order <orders; do
	fx "${order[@]}"
	echo >replies
done &

leaf='fx_leaf [fixture] left out by'
for mode in '-l fx_leaf' '-l fx_leaf --stack' '-g fx_leaf -l fx_a*'; do
	read -ra options <<<"$mode"
	assert_summary "18 calls of $leaf -F: their interrupts landed on other tasks
5 calls of $leaf -F: other tasks made them" \
		-F "${options[@]}" -- 'fx leaf 2; fx_in_other_task leaf 5; fx_in_other_task hardirq leaf 18'
done
assert_summary "5 calls of $leaf --comm: other tasks made them" \
	--comm tee -l fx_leaf -- 'fx leaf 5; echo leaf 1 | tee /proc/fixture >/dev/null'
assert_summary "3 calls of $leaf --if" --debuginfo "$MODULES/fixture.ko" --if 'fx_leaf:0' -- 'fx leaf 3'
assert_summary "4 calls of $leaf -g: they were outside every root
1 call of fx_c [fixture] left out by --max-graph-depth" \
	-g fx_a -l fx_b,fx_c,fx_leaf --max-graph-depth 2 -- 'fx chain 1; fx leaf 4'
assert_summary '1 of 2 attached functions never called: fx_leaf' -l fx_a,fx_leaf -- 'fx chain 1'
assert_summary '' -l 'fx_*' -- 'fx chain 1'
assert_summary 'no call of an attached function was recorded' -l 'fx_[ab]' -- true

put filter fx_leaf
put max_calls 2
clear_trace
fx leaf 9
assert_eq "$(<"$KFT/filtered")" '7 max_calls fx_leaf [fixture]'
clear_trace
assert_eq "$(<"$KFT/filtered")" ''
