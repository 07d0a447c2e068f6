# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Expressions give the right value for bounded text, big-endian numbers, per-CPU pointers, functions
# that share a name, sums, counts, globals and a module's types in a function of the kernel.
# needs: gcc btf kallsyms-all
# kernels: 6.12 newest
. "$(dirname "$0")/../fixtures/typed.sh"

# record OPTION...: runs the fixture on CPU 1, after the command in $before, into the file json.
record() {
	kftrace record --debuginfo "$MODULES/values.ko" "$@" -- taskset 2 \
		bash -c "${before:-}; echo 1 >/sys/module/values/parameters/run"
	kftrace report --json >json
}

# arg FUNCTION EXPRESSION JSON: adds an --arg option, and notes the values that it should give.
arg() {
	options+=(--arg "$1:$2")
	printf '%s\t%s\t%s\n' "$@" >>want
}

load_fixture values
load_kftrace
before=true
options=()
arg case_tag 'tag->id' '"ABCD"'
arg case_twin 'tag->id' '"ABCD" "XYZ"'
arg case_port 'port->number' 80
arg case_port 'port->address' $((0x0a000001))
arg case_port 'port->number + 1' 81
arg case_port '*port->hits' 7
arg case_buffer '*data@length' '"head"'
arg case_table 'table->depth[LANE_HIGH]' 9
arg case_table 'table->grid[1]' '[4,5,6]'
arg case_table 'table->grid[1][table->depth[1] - 7]' 6
arg case_table 'value_job.name' '"resize"'
arg case_table 'current->comm' '"bash"'
arg case_table '*(int *)&nr_cpu_ids' 2
arg case_packet 'packet->tail - packet->head' 6
arg case_packet 'packet->ranges_end - packet->ranges' 3
arg case_packet 'packet->tail[packet->back]' $((0xa4))
arg case_packet '*packet->head@packet->tail - packet->head - 4' '[160,161]'
arg case_packet '*packet->ranges@packet->nr_ranges' '[{"first":1,"last":2},{"first":3,"last":4}]'
arg case_packet '*(struct header *)(packet->head + packet->header_at)' \
	'{"kind":34525,"size":300,"serial":258}'
arg case_meter '*meter->counts' 101
arg case_meter '*this_cpu_ptr(meter->counts)' 101
arg case_meter '*meter->none' '"<fault>"'
arg case_meter '*this_cpu_ptr(meter->none)' '"<fault>"'
arg case_meter 'value_level' 201
arg case_meter '*this_cpu_ptr(&value_level)' 201
arg case_meter 'runqueues.cpu' 1
arg case_work 'container_of(work, struct job, work)->name' '"resize"'
arg queue_work_on 'container_of(work, struct job, work)->id' 5
arg queue_work_on 'values::value_job.id' 5
record "${options[@]}" --arg 'case_bytes:*data@count' \
	--if 'case_tag:tag->id == "ABCD" && tag->id != "ABCDEFG" && tag->id ~ "*D"' \
	--if 'case_port:port->number == 80 && port->address > 0x0a000000 && port->done == case_done' \
	--if 'case_buffer:*data@length == "head"' --if 'queue_work_on:work->func == case_work'
while IFS=$'\t' read -r function text _; do
	printf '%s\t%s\t%s\n' "$function" "$text" \
		"$(each entry "select(.func == \"$function\").args[\"$text\"]")"
done <want >got
assert_same got want
assert_eq "$(each entry 'select(.func == "case_bytes").args["*data@count"] | [length, last]')" \
	'[3,3] [0,null] [0,null] [257,"..."]'
assert_no_match "$(kftrace report)" headtail

# A trigger's condition is compiled for each function of a name too.
record -l case_twin --trigger 'call:case_twin if tag->id == "XYZ"'
assert_eq "$(each entry .func)" '"case_twin" "case_twin"'
assert_match "$(kftrace report)" 'nth=2'

# A rule finds a module's variable wherever the module is loaded next.
rmmod values
before="insmod $MODULES/values.ko; rmmod values; insmod $MODULES/typed.ko; insmod $MODULES/values.ko"
record --arg 'case_meter:value_job.id' --arg 'case_meter:value_level'
assert_eq "$(each entry '[.args["value_job.id", "value_level"]]')" '[5,201]'

refused() {
	assert_exits 1 "$2" kftrace record --debuginfo "$MODULES/values.ko" --arg "$1" -- true
}
refused 'case_*:value_limit' 'for the global, write values::value_limit'
refused 'vfs_read:value_limit' 'for the global, write values::value_limit'
refused 'vfs_read:nr_cpu_ids' 'no type for .nr_cpu_ids.; .* \*\(long \*\)&nr_cpu_ids'
refused 'case_work:container_of(work, struct job, id)' "'int' is this member's type"
refused 'case_table:table->depth[LANE_HIGH + 1]' 'has no such element'
