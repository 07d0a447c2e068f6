# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a real recording with lost events, no view shows a call under a wrong caller, and each view
# counts every recorded call.
# after: record-gaps
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# These functions make up most of the recording. Only traced functions call them, and always
# directly.
WATCHED='^(s_show|s_next|seq_printf|update_iter|kallsyms_expand_symbol[.a-z0-9]*)$'

# check VIEW <EDGES: EDGES has lines of "CALLER CALLEE CALLS". They must add up to the recorded
# calls, and each watched function's caller must be one that its return addresses show.
check() {
	awk -v watched="$WATCHED" '
		{ sub(/#.*/, "", $1); sub(/#.*/, "", $2) }
		NR == FNR { possible[$1, $2]; next }
		{ calls += $3 }
		$1 == "[gap]" { marked += $3; next }
		$2 ~ watched && !(($1, $2) in possible) { print "invented:", $1, $2 }
		END { print calls, marked }' possible - >found
	assert_eq "$(<found)" "$calls $marked" "$1"
}

cp "$OUT/record-gaps.kft" trace.kft
kftrace report --json | jq -c 'select(.type == "entry")' >entries
jq -r '"\(.caller) \(.func)"' entries | sort -u >possible
calls=$(wc -l <entries)
marked=$(grep -c '"parent_unknown":true' entries)
assert_ge "$marked" 1 'calls with an unknown parent'

kftrace export --format folded --weight calls | awk '$2 {
	depth = split($1, frames, ";")
	print (depth > 1 ? frames[depth - 1] : "-"), frames[depth], $2 }' | check folded

kftrace export --format html | sed -n '/{"title":/,/<\/script>/p' |
	sed 's/^.*{"title":/{"title":/; s/<\/script>.*//' >page.json
jq -r '.funcs as $all | .funcs[] | .name as $to | .edges[] | "\($all[.[0]].name) \($to) \(.[1])"' \
	page.json | check html
assert_eq "$(jq '(.funcs | map(.gap) | index(true)) as $gap |
	[.funcs[].edges[] | select(.[0] == $gap)[4]] | add' page.json)" 0 '"via untraced" from the mark'

kftrace graph --json | jq -r 'select(.type == "edge") | "\(.caller) \(.callee) \(.calls)"' |
	check graph
assert_match "$(kftrace graph --format dot)" 'label="\[gap\]'

# In report's text, a line's parent is the last line before it that is still open and is indented
# less.
kftrace report --no-fold | sed -nE 's/^[^|#]*\|[^|]*\|  //p' | awk '
	{ match($0, /^ */); depth = RLENGTH / 2; name = $1; sub(/\(.*/, "", name) }
	name == "/*" { next }
	{ while (top && depths[top] >= depth) top-- }
	name == "}" { next }
	name != "[gap]" { print (top ? open[top] : "-"), name, 1 }
	{ open[++top] = name; depths[top] = depth }' | check report

# In a timeline, a call's parent is the innermost slice around it.
kftrace export --format perfetto | jq -r '.traceEvents[] |
	select(.cat | IN("call", "unreturned", "gap")) |
	"\(.tid) \(.ts * 1000 | round) \((.dur // 0) * 1000 | round) \(.cat) \(.name)"' |
	sort -k1,1n -k2,2n -k3,3nr >slices
assert_eq "$(grep -vc ' gap ' slices)" "$calls" 'calls in the timeline'
assert_eq "$(awk '
	$1 != tid { top = 0; tid = $1 }
	{ while (top && ends[top] <= $2) top-- }
	open[top] == "[gap]" && $4 == "call" { count++ }
	{ open[++top] = $5; ends[top] = $2 + $3 }
	END { print (count > 0) }' slices)" 1 'calls in slices of the gap mark'

kftrace profile --json >rows
assert_eq "$(jq -s 'map(.calls) | add' rows)" "$calls" 'calls in the profile'
assert_eq "$(jq -s 'map(.self_ns) | add' rows)" \
	"$(kftrace export --format folded | awk '{ ns += $2 } END { printf "%.0f", ns }')" 'self time'
assert_eq "$(kftrace report --json -g s_next | jq -r 'select(.type == "entry").func' |
	grep -cE '^(s_show|seq_printf)$' || true)" 0 'calls that s_next never makes'
