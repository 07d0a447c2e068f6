# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A program marks its iterations through kftrace_marker.h, and "kftrace profile --iterations" adds
# up the calls and the time of each.
. "$(dirname "$0")/../fixtures/fixture.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko
load_fixture fixture
assert_eq "$(mark-steps)" 'failures 18, longest -2, too long -2' 'without the module'

kftrace record -g fx_a -l 'fx_[bc]' -- mark-steps >said
assert_eq "$(<said)" 'failures 0, longest 0, too long -7'
kftrace profile --iterations step | tee "$OUT/profile-iterations.txt"
kftrace profile --iterations step --json >steps 2>err
assert_eq "$(<err)" ''
assert_eq "$(jq -r '"\(.type) \(.launches) \(.span_ns) \(.calls) \(.funcs[].func)"' steps | uniq -c | xargs)" \
	'3 iteration 4 4000 4 fx_a 1 average 4 4000 4 fx_a'
kftrace report --json >events
assert_eq "$(jq -sc 'map(select(.number) | .total_ns)' steps)" \
	"$(jq -sc 'map(select(.name == "step") | .ts) | [range(0; 6; 2) as $i | .[$i + 1] - .[$i]]' events)" \
	'the time between the markers'
assert_eq "$(jq -s 'all(.traced_ns > 0 and .traced_ns < .total_ns)' steps)" true

# A range also works if different processes begin and end it, as with "kftrace mark".
kftrace record -l fx_a -- sh -c \
	'kftrace mark --begin job; echo chain 1 >/proc/fixture; kftrace mark --span 2us k; kftrace mark --end job'
assert_eq "$(kftrace profile --iterations job --json | jq -c 'select(.number) | [.span_ns, .calls, .traced_ns]')" \
	'[2000,1,null]'
