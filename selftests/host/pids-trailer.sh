# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A recording's trailer maps its threads to the ids that they saw in their own pid namespaces.
# needs: releases
# kernels: 6.12
# after: pids-nested
# packages: sqlite3
. "$TOP/selftests/harness/lib.sh"

# trailer NAME KEY: prints the values of KEY in that recording.
trailer() {
	[[ -e $1.db ]] || kftrace export -o "$1.db" "$OUT/$1.kft"
	sqlite3 "$1.db" "SELECT value FROM metadata WHERE key = '$2'"
}

# check NAME THREADS KEYS: each thread has passed its own tid to fx_a(), and printed that and its
# pid. The trailer has those beside the ids of the event, and has KEYS keys in all.
check() {
	trailer "$1" nspid | sort >keys
	kftrace report --raw --json "$OUT/$1.kft" |
		jq -r 'select(.type == "entry") | "\(.tid) \(.pid) \(.args.arg1)"' >events
	paste -d ' ' events "$OUT/$1.ids" | while read -r tid pid argument nstid nspid; do
		assert_eq $((argument)) "$nstid" "$1: the order of the threads"
		assert_ne "$tid" "$nstid" "$1: the two tids"
		echo "$tid $pid $nstid $nspid"
	done | sort >want
	assert_eq "$(comm -12 keys want | wc -l) of $(wc -l <want)" "$2 of $2" "$1: threads found"
	assert_eq "$(wc -l <keys)" "$3" "$1: keys"
	assert_eq "$(trailer "$1" nspid_lost)" '' "$1: lost"
}

# Beside the short threads, there is their main thread.
check dump 5 6
check flight 3 4
check alive 1 2
# Two levels, and the second unshare in the first.
check nested 20 $((21 * 2 + 1))

# Here the recorder's own threads are in the container too.
check inside 20 "$(trailer inside nspid | wc -l)"
assert_match "$(<keys)" '^([0-9]+) \1 1 1$' 'the recorder'

assert_eq "$(trailer quiet nspid | cut -d ' ' -f 3- | sort)" \
	"$(sort - "$OUT/quiet.ids" <<<'1 1')" 'a command without events'
assert_eq "$(trailer plain nspid)" '' 'without a namespace'

assert_eq "$(trailer long nspid_lost)" '' 'a log that is emptied in time'
assert_eq "$(trailer long nspid | cut -d ' ' -f 1 | sort -u | wc -l)" $((2 * (1100 + 32)))
assert_ge "$(trailer overflow nspid_lost)" 1 'a log that has overflowed'
