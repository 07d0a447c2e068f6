# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The call, slow, error and marker triggers, with their options, freeze the ring when they should
# and not before. It stays frozen until tracing is resumed.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/triggers.sh"

trace_bugs

# shellcheck disable=SC2016
arm 'call:buggy_corrupt hit=2 if $arg1 > 10'
provoke corrupt 1
provoke corrupt 20
assert_running hit=2
provoke corrupt 30
assert_frozen 'call:buggy_corrupt hit=2 if .*' 'buggy_corrupt buggy_middle buggy_outer '
assert_match "$(<"$KFT/frozen")" '^(di|x0) 0x20$'
before=$(events)
provoke corrupt 40
echo ignored >"$KFT/marker"
assert_eq "$(events)" "$before" 'a frozen trace'

arm 'call:buggy_outer after=4'
provoke corrupt 1
provoke corrupt 2
assert_eq "$(calls)" 'buggy_outer buggy_middle buggy_corrupt buggy_outer buggy_middle' after=4

arm 'call:buggy_outer after=100'
provoke corrupt 1
: >"$KFT/triggers"
assert_frozen 'call:buggy_outer after=100' 'buggy_outer '

arm 'error:buggy_middle'
provoke fail -2
provoke fail 5000
assert_running error
provoke fail 20
assert_frozen 'error:buggy_middle \(returned 0xf+ea\)' 'buggy_middle buggy_outer '

arm 'slow:buggy_sleep>0.9s'
provoke sleep -1
assert_running slow
provoke sleep 1000
assert_frozen 'slow:.* \(took [0-9]{10} ns\)' 'buggy_sleep buggy_middle buggy_outer '

arm 'marker:"bad *"'
echo 'all is well' >"$KFT/marker"
assert_running marker
(sleep 0.3 && echo 'bad news' >"$KFT/marker") &
poll-file "$KFT/frozen" 20000
assert_frozen 'marker:"bad \*"' ''
wait

arm 'call:buggy_corrupt stop'
(provoke corrupt 1 && touch went-on) &
wait_until 20 grep -q '^State:.*stopped' "/proc/$!/status"
[[ ! -e went-on ]] || fail 'the task ran on'
kill -CONT $!
wait_until 20 test -e went-on

: >"$KFT/filter"
arm 'call:buggy_middle'
provoke corrupt 1
assert_eq "$(calls)" buggy_middle 'with an empty filter'

for wrong in call:buggy_typo 'slow:buggy_outer>2' warning 'warn hit=0' 'oops if 1' '!warn'; do
	assert_fails bash -c "echo '$wrong' >$KFT/triggers"
	assert_eq "$(<"$KFT/triggers")" call:buggy_middle "after '$wrong'"
done
# This trigger fails only when it is attached, and it takes fsync() to report that.
assert_fails dd of="$KFT/triggers" conv=fsync status=none <<<error:register_kprobe
assert_match "$(<"$KFT/error_log")" 'the return that a trigger needs cannot be hooked'
assert_eq "$(<"$KFT/triggers")" call:buggy_middle
echo '!call:buggy_middle' >>"$KFT/triggers"
assert_eq "$(<"$KFT/triggers")$(<"$KFT/functions")" ''
