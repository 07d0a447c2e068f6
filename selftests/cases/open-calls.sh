# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# open_calls lists the calls that have not returned, with either kind of return hook and whatever
# has become of the ring. A stuck trigger fires once for such a call, whether it sleeps or spins.
# kernels: newest debug arm64-newest
. "$(dirname "$0")/../fixtures/graph.sh"

# Prints the listed calls on one line, each with its first argument and its notes.
open_calls() {
	sed -nE 's/^[^#].*: +(\w+\(\w+)[^)]*\) <-\w+(.*)/\1)\2/p' "$KFT/open_calls" | xargs
}

is_stopped() {
	[[ $(<"/proc/$1/stat") == *') T '* ]]
}

load_fixture fixture
load_kftrace buffer_size_kb=64
put options/stack 0
assert_match "$(<"$KFT/open_calls")" '^# no returns are hooked'
put options/graph 1
put filter 'fx_hold fx_sleep fx_step fx_spin fx_doomed fx_quit fx_recurse'
for wrap in "${WRAP_MODES[@]}"; do
	put options/wrap "$wrap"
	fx exit 1
	start_sleeper hold 7
	first=$!
	start_sleeper hold 8
	clear_trace
	assert_eq "$(open_calls)" 'fx_hold(0x7) fx_sleep(0x7) fx_hold(0x8) fx_sleep(0x8)'

	put tracing_on 0
	wake_sleeper
	wait "$first"
	assert_eq "$(open_calls | sed 's/ \[returned since\]/*/g')" \
		'fx_hold(0x7)* fx_sleep(0x7)* fx_hold(0x8)* fx_sleep(0x8)*'
	put tracing_on 1
	put tracing_on 0
	assert_eq "$(open_calls)" '' 'after another pause'
	put tracing_on 1
done

# A long list takes many blocks, and has each task's outermost 63 calls.
for _ in {1..9}; do
	start_sleeper recurse 64 1
done
clear_trace
assert_eq "$(grep -c ' fx_recurse(' "$KFT/open_calls")" $((9 * 63))
assert_eq "$(kftrace dump --open --raw --json | grep -c '"type":"open"')" $((9 * 63))
fx release
wait

# A recording has its own open calls, and not those of the trace that it replaces.
start_sleeper hold 7
mkfifo began end
kftrace record --graph -b 64 -l fx_sleep -- bash -c 'echo >began; read -r <end' &
recorder=$!
read -r <began
start_sleeper hold 8
echo >end
wait "$recorder"
assert_eq "$(kftrace report --raw --json | jq -r '.args.arg1 // empty')" 0x8
fx release
wait

# A list that cannot be read does not cost the recording. Reading address 0 of a process fails.
mount --bind "/proc/$$/mem" "$KFT/open_calls_raw"
kftrace record --graph -b 64 -l fx_step -- bash -c 'echo tail 1 >/proc/fixture' 2>err
umount "$KFT/open_calls_raw"
assert_match "$(<err)" 'the list of open calls is left out'
assert_eq "$(kftrace report --json | jq 'select(.type == "exit").retval' | wc -l)" 2

# The trigger names the task of the call, and not the one that its timer has interrupted.
put triggers 'stuck:fx_sleep>50ms hit=2 stop'
start_sleeper hold 7
first=$!
sleep 0.2
assert_eq "$(<"$KFT/frozen")" '' 'one call is one hit'
fx hold 8 &
second=$!
wait_until 20 is_stopped "$second"
assert_match "$(<"$KFT/frozen")" "-$second .*trigger: stuck:fx_sleep>50ms .*\(open for [0-9]{8,} ns\)$"
assert_match "$(<"$KFT/frozen")" '^(r?di|x0) 0x8$'
assert_match "$(<"$KFT/trace")" "-$second .*trigger: stuck:"
kill -CONT "$second"
fx release
wait "$first" "$second"

# A trace needs no graph for this. The call returns only after the freeze.
put options/graph 0
put triggers 'stuck:fx_spin>20ms'
# The timers move with the CPUs, which lockdep watches here. See also stuck-irqs-off.
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
put tracing_on 1
fx nopreempt spin 1000000
assert_match "$(<"$KFT/frozen")" 'trigger: stuck:fx_spin>20ms \(open for'
assert_eq "$(open_calls)" 'fx_spin(0xf4240) [returned since]'

for trigger in stuck:fx_spin 'stuck:fx_spin>10us' "stuck:fx_spin>1s if \$arg1 == 1"; do
	assert_refused 'Invalid argument' put triggers "$trigger"
done
