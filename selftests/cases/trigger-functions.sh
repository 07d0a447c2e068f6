# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# call, slow, error and marker freeze the ring when they should and not before,
# with their options, and it stays frozen until it is resumed.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/mishaps.sh"

trace_mishaps

# shellcheck disable=SC2016
arm 'call:mishap_corrupt hit=2 if $arg1 > 10'
mishap corrupt 1
mishap corrupt 20
assert_running hit=2
mishap corrupt 30
assert_frozen 'call:mishap_corrupt hit=2 if .*' 'mishap_corrupt mishap_middle mishap_outer '
assert_match "$(<"$KFT/frozen")" '^(di|x0) 0x20$'
before=$(events)
mishap corrupt 40
echo ignored >"$KFT/marker"
assert_eq "$(events)" "$before" 'a frozen trace'

arm 'call:mishap_outer after=4'
mishap corrupt 1
mishap corrupt 2
assert_eq "$(calls)" 'mishap_outer mishap_middle mishap_corrupt mishap_outer mishap_middle' after=4

arm 'call:mishap_outer after=100'
mishap corrupt 1
: >"$KFT/triggers"
assert_frozen 'call:mishap_outer after=100' 'mishap_outer '

arm 'error:mishap_middle'
mishap fail -2
mishap fail 5000
assert_running error
mishap fail 20
assert_frozen 'error:mishap_middle \(returned 0xf+ea\)' 'mishap_middle mishap_outer '

arm 'slow:mishap_dawdle>0.9s'
mishap dawdle -1
assert_running slow
mishap dawdle 1000
assert_frozen 'slow:.* \(took [0-9]{10} ns\)' 'mishap_dawdle mishap_middle mishap_outer '

arm 'marker:"bad *"'
echo 'all is well' >"$KFT/marker"
assert_running marker
(sleep 0.3 && echo 'bad news' >"$KFT/marker") &
poll-file "$KFT/frozen" 20000
assert_frozen 'marker:"bad \*"' ''
wait

arm 'call:mishap_corrupt stop'
(mishap corrupt 1 && touch went-on) &
wait_until 20 grep -q '^State:.*stopped' "/proc/$!/status"
[[ ! -e went-on ]] || fail 'the task ran on'
kill -CONT $!
wait_until 20 test -e went-on

: >"$KFT/filter"
arm 'call:mishap_middle'
mishap corrupt 1
assert_eq "$(calls)" mishap_middle 'with an empty filter'

for wrong in call:mishap_typo 'slow:mishap_outer>2' warning 'warn hit=0' 'oops if 1' '!warn'; do
	assert_fails bash -c "echo '$wrong' >$KFT/triggers"
	assert_eq "$(<"$KFT/triggers")" call:mishap_middle "after '$wrong'"
done
# This one fails only as it is attached, which fsync() reports.
assert_fails dd of="$KFT/triggers" conv=fsync status=none <<<error:register_kprobe
assert_match "$(<"$KFT/error_log")" 'will not hook the return that a trigger needs'
assert_eq "$(<"$KFT/triggers")" call:mishap_middle
echo '!call:mishap_middle' >>"$KFT/triggers"
assert_eq "$(<"$KFT/triggers")$(<"$KFT/functions")" ''
