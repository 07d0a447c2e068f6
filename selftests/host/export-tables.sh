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

mkdir tmp
TMPDIR=tmp kftrace export --format sqlite | cat >piped.db
assert_eq "$(sqlite3 piped.db .dump | cksum)" "$(sqlite3 files/x.sqlite .dump | cksum)" 'a pipe'
status=0
TMPDIR=tmp kftrace export --format sqlite damaged.kft >damaged.db || status=$?
assert_eq "$status $(sqlite3 damaged.db 'SELECT count(*) FROM calls')" "1 $calls" 'a damaged input'
assert_eq "$(ls tmp)" '' 'temporary files'
TMPDIR=missing refused 1 'needs a temporary file' --format sqlite
head -c -20 trace.kft >cut.kft
kftrace export -o cut.db cut.kft
assert_eq "$(sqlite3 cut.db 'SELECT count(*) FROM calls; SELECT DISTINCT causes FROM lost' | paste -s)" \
	"$calls"$'\t["cut"]' 'an input that is cut off'

# The rows fill several batches, and the second input has the first value of many a column.
mapfile -t inputs < <(yes "$TOP/selftests/recordings/format-1.kft" | head -n 300)
kftrace export -o many.db "${inputs[@]}" trace.kft
columns='ts, func, args, retval, sleeping_ns, unfinished, handoff'
assert_eq "$(sqlite3 many.db "SELECT $columns FROM calls WHERE recording = 301")" \
	"$(sqlite3 files/x.sqlite "SELECT $columns FROM calls")" 'the rows of a later batch'

touch files/x.sqlite-wal
refused 1 'earlier database is in use' -o files/x.sqlite
