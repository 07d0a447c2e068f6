# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The exported timeline, folded stacks and flame graph of nvidia-uvm's page faults agree with
# "kftrace report".
# after: record-uvm
# needs: uvm
# kernels: 6.1
# packages: libxml2-utils
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

# sums: adds up "KEY NUMBER" lines by key.
sums() {
	awk '{ sum[$1] += $2 } END { for (key in sum) if (sum[key]) printf "%s %.0f\n", key, sum[key] }' |
		sort
}

# stacks OPTION...: prints the folded stacks. Functions that share a name are merged, as they are in
# report.
stacks() {
	kftrace export --format folded "$@" | sed -E 's/#[0-9]+|_\[[^]]*\]//g' | sums
}

cp "$OUT/uvm-faults.kft" trace.kft
kftrace report --json >events
# Write a line for each call, with its path, duration, self time, start time and name.
jq -r 'select(.func) | "\(.type) \(.depth) \(.func) \(.ts) \(.duration_ns)"' events | awk '
	$1 == "entry" { path[$2] = ($2 ? path[$2 - 1] ";" : "") $3; start[$2] = $4; below[$2] = 0 }
	$1 == "exit" {
		below[$2 - 1] += $5
		printf "%s %s %.0f %s %s\n", path[$2], $5, $5 - below[$2], start[$2], $3
	}' >calls
assert_eq "$(wc -l <calls)" "$UVM_CALLS" calls

kftrace export -o timeline.json
jq -r '.traceEvents[] | select(.ph == "X") |
	"\(.dur * 1000 | round) \(.ts * 1000 | round) \(.name) \(.args.duration_ns)"' timeline.json >got
cut -d ' ' -f 2,5 calls >want
awk '{ print $4, $3 }' got >measured
assert_same measured want slices
assert_eq "$(paste -d ' ' got calls | awk '$1 != $6 || $2 != $8' | wc -l)" 0 'slices that moved'
assert_eq "$(sort -k 2,2n -k 1,1nr got | awk '{
	while (open && end[open] <= $2) open--
	if (open && $1 + $2 > end[open]) bad++
	end[++open] = $1 + $2
} END { print bad + 0 }')" 0 'slices that stick out of another'
assert_eq "$(awk '{ starts[$2]; ends[sprintf("%.0f", $1 + $2)] += $1 > 0 } END {
	for (ns in ends) bad += ends[ns] > 1 || (ends[ns] && ns in starts)
	print bad + 0
}' got)" 0 'ends that touch another edge'

stacks --weight calls >got
awk '{ print $1, 1 }' calls | sums >want
assert_same got want 'calls by path'
stacks >got
cut -d ' ' -f 1,3 calls | sums >want
assert_same got want 'self time by path'

kftrace export -o flame.svg
xmllint --noout flame.svg
assert_match "$(<flame.svg)" "<title>all: 100.00%, .*, $UVM_CALLS calls</title>"
assert_eq "$(xmllint --xpath 'string(//@data-weight)' flame.svg)" \
	"$(awk '$1 !~ /;/ { sum += $2 } END { printf "%.0f", sum }' calls)" 'the time of all faults'
# The flame graph may leave out only frames that are too narrow to draw.
sed -nE 's/^<g data-weight="([0-9]+)"><title>([^:# ]+).*/\2 \1/p' flame.svg | sums >got
awk '{ print $5, $2 }' calls | sums >want
assert_eq "$(awk 'NR == FNR { drawn[$1] = $2; next }
	drawn[$1] > $2 || $2 - drawn[$1] > drawn["all"] / 1000' got want)" '' 'time by function'
