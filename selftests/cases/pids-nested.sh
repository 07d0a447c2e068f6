# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module knows the ids of threads in nested pid namespaces, even after they have ended. The
# host case pids-trailer reads the recordings that this makes.
# needs: releases
# kernels: 6.12
# timeout: 240
. "$(dirname "$0")/../fixtures/fixture.sh"

contain=(unshare --pid --fork --mount-proc)
record=(kftrace record -b 256 -l fx_a)
# 32 namespaces are the most that can nest. Each thread in there takes 32 lines of the log.
read -ra deepest <<<"$(printf 'unshare --pid --fork %.0s' {1..32})"

# ask FROM: prints the log of exits from that line on.
ask() {
	echo "$1" >&3
	cat <&3
} 3<>"$KFT/names/exited_pids"

trace_fixture fx_a
clear_trace
short-threads 3 >/dev/null
assert_eq "$(cat "$KFT"/names/{pids,exited_pids} | xargs)" 'lost 0 next 0' 'with no namespace'

# A live task has the ids that /proc gives, and is marked as the descendant of who cleared last.
unshare --pid --fork unshare --pid --fork sleep 1000 &
wait_until 20 pgrep -x sleep >sleeper
sleeper=$(<sleeper)
read -r _ tid outer inner < <(grep NSpid "/proc/$sleeper/status")
assert_eq "$(grep "^$tid " "$KFT/names/pids" | xargs)" \
	"$tid $tid $outer $outer 1 $tid $tid $inner $inner 1"
(clear_trace)
assert_match "$(<"$KFT/names/pids")" "^$tid $tid $inner $inner 0$"

# dump -o has threads that have ended, and leaves out the processes that have no event.
"${contain[@]}" short-threads 5 >"$OUT/dump.ids"
next=$(sed -n 's/^next //p' "$KFT/names/exited_pids")
assert_eq "$(ask "$next" | xargs)" "lost 0 next $next" 'nothing new'
assert_eq "$(ask 2 | wc -l) $(ask ffffffff | wc -l)" '6 2' 'the lines from a number on'
"${contain[@]}" short-threads 5 quiet >/dev/null
kftrace dump -o "$OUT/dump.kft"
put filter ''

"${record[@]}" -o "$OUT/nested.kft" -- "${contain[@]}" "${contain[@]}" short-threads 20 \
	>"$OUT/nested.ids"
"${record[@]}" -o "$OUT/quiet.kft" -- "${contain[@]}" short-threads 4 quiet >"$OUT/quiet.ids"
"${contain[@]}" "${record[@]}" -o "$OUT/inside.kft" -- short-threads 20 >"$OUT/inside.ids"
"${record[@]}" -o "$OUT/flight.kft" --trigger call:fx_args -- "${contain[@]}" short-threads 3 \
	>"$OUT/flight.ids"
"${record[@]}" -o "$OUT/plain.kft" -- short-threads 3 >/dev/null

# A thread that is still alive, in a container that the recorder did not start.
mkfifo go called
nsenter --pid="/proc/$sleeper/ns/pid" bash -c \
	'echo $$ $$; read -r <go; echo "chain $$" >/proc/fixture; echo >called; exec sleep 1000' \
	>"$OUT/alive.ids" &
"${record[@]}" -o "$OUT/alive.kft" -- bash -c 'echo >go; read -r <called'

release=$(awk '/^[^#]/ { print $1; exit }' "$(dirname "$0")/../harness/releases.txt")
assert_eq "$("kftrace-$release" report "$OUT/nested.kft" | grep -c 'fx_a(')" 20 'the released command'

# The log holds 65,536 lines. A recorder empties it once a second, when it also writes its file.
flushed() {
	local size

	for _ in 1 2; do
		size=$(stat -c %s "$OUT/long.kft")
		echo 'chain 0' >/proc/fixture
		while (($(stat -c %s "$OUT/long.kft") == size)); do
			sleep 0.1
		done
	done
}
"${record[@]}" -o "$OUT/long.kft" -- bash -c "$(declare -f flushed)
	${deepest[*]} short-threads 1100 quiet; flushed; ${deepest[*]} short-threads 1100 quiet" \
	>/dev/null

put filter fx_a
"${deepest[@]}" short-threads 1 >/dev/null
# The threads, their process, and the 31 unshare commands at the levels 1 to 31.
lines=$((2 * 32 + 31 * 32 / 2))
assert_eq "$(grep -c '^[0-9]' "$KFT/names/exited_pids") $(ask 0 | grep '^lost')" \
	"65536 lost $((2 * (1100 * 32 + lines - 32) + lines - 65536))"
kftrace dump -o "$OUT/overflow.kft" 2>err
assert_match "$(<err)" 'too many threads ended in containers: up to [0-9]+ of them lack'
kill -KILL "$sleeper"
