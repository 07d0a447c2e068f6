# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # jq expands its own variables
# The five queries in the manual, run on recordings of the nvme driver, agree with "profile" and
# "report".
# after: follow-nvme errors-follow
# needs: nvme btf stock-module-btf
# kernels: 6.12
# packages: sqlite3
# extended: yes
. "$(dirname "$0")/../fixtures/tables.sh"

# query NUMBER [COLUMNS]: runs that query of the manual, and prints its rows sorted.
query() {
	sqlite3 -bail match.db <"query$1.sql" | cut -d '|' -f "${2:-1-}" | sort
}

# agrees NUMBER PROGRAM [COLUMNS]: the query gives the rows that jq's PROGRAM makes of the JSON
# lines. $calls holds the entries, each joined with its exit, by number.
agrees() {
	jq -sr '(map(select(.type == "entry" or .type == "exit")) | group_by(.call) |
		map(reverse | add)) as $calls |
		def sum(f): map(f) | add;
		def mean(f): sum(f) / length | floor;
		'"$2"' | map(. // "") | join("|")' lines.json | sort >want
	query "$1" "${3:-}" >got
	assert_ge "$(wc -l <got)" 1 "rows of query $1"
	assert_same got want "query $1"
}

awk '/^```/ { inside = /sql/; count += inside; next } inside { print >("query" count ".sql") }' \
	"$TOP/Documentation/tables.md"
assert_eq "$(echo query*.sql)" 'query1.sql query2.sql query3.sql query4.sql query5.sql'

reads=$OUT/follow-fio.kft
assert_tables_match "$reads"
kftrace profile --json "$reads" | jq -r '"\(.func) \(.calls) \(.total_ns) \(.self_ns)"' | sort >want
query 1 | awk -F '|' '{ calls[$1] += $3; total[$1] += $4; self[$1] += $5 }
	END { for (f in calls) printf "%s %d %.0f %.0f\n", f, calls[f], total[f], self[f] }' | sort >got
assert_same got want 'query 1'
assert_match "$(query 1)" '^blk_add_rq_to_plug\|aio_read\|64\|'

agrees 2 '$calls | map(select(.func == "nvme_setup_cmd")) | group_by(.args.req) |
	map([.[0].args.req, length, mean(.duration_ns), (map(.duration_ns) | max)]) |
	sort_by(-.[3])[:20][]'

agrees 4 'map(select(.type == "handoff")) as $runs | $calls | group_by(.request) |
	map(.[0].request as $request | [$request, (map(.ts + .duration_ns) | max) - .[0].ts, length,
		($runs | map(select(.request == $request)) | sum(.queued_ns))]) | sort_by(-.[1])[:5][]'

# The query pairs the events by the command's id, and this by the request that kftrace followed.
agrees 5 'map(select(.type == "event" and .request and (.name | test("setup_cmd|complete_rq")))) |
	group_by(.request) | map(.[1].ts - .[0].ts) | [2, length, mean(.), max]'

assert_tables_match "$OUT/errors-path.kft"
assert_match "$(query 3)" \
	'^ENODATA\|blkdev_read_iter > blkdev_direct_IO > .*submit_bio_wait > blk_status_to_errno\|1\|'
agrees 3 '$calls[] | select(.func == "blk_status_to_errno" and .errno) | [.errno, .call]' 1,4
