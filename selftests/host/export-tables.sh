# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The tables of "kftrace export" hold what "report --json" prints, and a failed export leaves the
# earlier file alone.
# kernels: none
# packages: sqlite3
. "$(dirname "$0")/../fixtures/tables.sh"

# refused STATUS MESSAGE ARGUMENT...: export fails like that, and changes no file.
refused() {
	cksum files/* >before
	assert_exits "$1" "$2" kftrace export "${@:3}"
	cksum files/* >after
	assert_same after before "the files after export ${*:3}"
}

for file in "$TOP"/selftests/recordings/*.kft; do
	assert_tables_match "$file"
done

mkdir files
cp "$TOP/selftests/recordings/format-2-follow.kft" trace.kft
kftrace export -o files/x.sqlite
kftrace export -o files/x.csv
assert_eq "$(stat -c %a files/* | xargs)" '600 600'
kftrace export --format csv -o - >piped
assert_same piped files/x.csv 'standard output'
[[ ! -e - ]] || fail 'a file is named -'
kftrace export -o 'file:odd?mode=memory.db'
calls=$(sqlite3 './file:odd?mode=memory.db' 'SELECT count(*) FROM calls')
assert_eq "$calls" "$(($(wc -l <piped) - 1))" calls
for column in call parent request func; do
	assert_match "$(sqlite3 files/x.sqlite "EXPLAIN QUERY PLAN SELECT * FROM calls WHERE $column = 1")" \
		'SEARCH .* USING' "the index of $column"
done
assert_match "$(sqlite3 files/x.sqlite "SELECT value FROM metadata WHERE key = 'setting:options/graph'")" '^1$'

kftrace export -o two.db trace.kft trace.kft
assert_eq "$(sqlite3 two.db 'SELECT min(call), count(*) FROM calls GROUP BY recording' | xargs)" \
	"1|$calls $((calls + 1))|$calls"
assert_eq "$(sqlite3 two.db '
	SELECT count(*) FROM calls a JOIN calls b ON a.parent = b.call OR a.request = b.request
	WHERE a.recording != b.recording')" 0 'ties between the recordings'

kftrace export -o one.db --request 1
assert_eq "$(sqlite3 one.db 'SELECT call FROM calls')" \
	"$(kftrace report --json --request 1 | jq 'select(.type == "entry").call')" 'selected calls'

cp trace.kft damaged.kft
printf XXXXXXXX | dd of=damaged.kft bs=1 seek=$(($(stat -c %s trace.kft) - 20)) conv=notrunc status=none
for file in files/x.sqlite files/x.csv; do
	refused 1 'cannot open missing' trace.kft missing -o "$file"
	refused 1 'is not written' damaged.kft -o "$file"
	refused 2 'a table has no weights' --weight calls -o "$file"
	(
		trap '' XFSZ
		ulimit -f 1
		refused 1 'cannot write' -o "$file"
	)
done
refused 2 'cannot go to standard output' --format sqlite
refused 2 'cannot go to standard output' --format sqlite -o -
refused 1 'not a regular file' --format sqlite -o /dev/null
touch files/x.sqlite-wal
refused 1 'earlier database is in use' -o files/x.sqlite
