# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace top" counts every call, stores no event, and leaves a running trace as it was.
# kernels: 6.1 6.12
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

sum() {
	jq -s --arg name "$1" 'map(select(.func == $name).calls) | add' out
}

export KFTRACE_MODULE=$MODULES/kftrace.ko
load_fixture fixture
kftrace top -l :mod:fixture -d 100ms --json -- bash -c '
	for _ in 1 2 3; do echo leaf 1000 >/proc/fixture; sleep 0.2; done
	echo chain 1 >/proc/fixture' >out
assert_eq "$(sum fx_leaf) $(sum fx_c)" '3000 1'
assert_eq "$(jq -s 'map(select(.func == "fx_leaf")) | last | [.total, .module]' -c out)" '[3000,"fixture"]'
assert_eq "$(jq -s 'all(.per_second - .calls * 1e9 / .interval_ns | fabs < 0.1)' out)" true
assert_eq "$(kft_stat events) $(<"$KFT/options/count") $(<"$KFT/filter")" '0 0 '

kftrace start -l fx_c
fx chain 1
fx every 10000 hardirq leaf 1
kftrace top -l fx_leaf -d 0.2 --iterations 2 >out 2>err
assert_eq "$(grep -cE '^ +[0-9.]+ 100\.0% +[0-9]+  fx_leaf \[fixture\]$' out)" 2
assert_no_match "$(<out)" $'\e'
assert_match "$(<err)" 'pauses until top ends'

kftrace top -l fx_leaf -l fx_a -F --json -- bash -c 'echo chain 1 >/proc/fixture' >out
assert_eq "$(sum fx_a)" 1

# On a terminal, top redraws the screen until it reads a q.
: >screen
{
	wait_until 120 grep -q CALLS/S screen
	echo q
} | TERM=xterm script -qefc 'kftrace top -l fx_leaf -d 0.1' screen >/dev/null
assert_match "$(<screen)" $'\e\\[H'
fx stop
fx chain 2
assert_eq "$(first_arguments)" '0x1 0x2' 'the earlier trace'

assert_fails kftrace top -l fx_laef 2>err
assert_match "$(<err)" fx_leaf
kftrace start -l fx_c --count 1
assert_fails kftrace top -l fx_leaf 2>err
assert_match "$(<err)" 'has a --count'
put options/count 1
assert_match "$(kftrace dump 2>&1)" 'counted and not stored'

# top also refuses to run when a trigger has fired and is still waiting for its 100 further events.
kftrace start -l fx_c --trigger 'marker:now after=100'
kftrace mark now
assert_fails kftrace top -l fx_leaf 2>err
assert_match "$(<err)" 'frozen'
assert_ne "$(<"$KFT/frozen")" ''
