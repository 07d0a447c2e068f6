# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "profile" tells sleep, work and the wait for a CPU apart, and gives a request's critical path.
# extended: yes
# timeout: 240
. "$(dirname "$0")/../harness/lib.sh"

# holds FILTER: the jq FILTER must be true of the array of objects in the file "json".
holds() {
	jq -es "$1" json >/dev/null || fail "not true: $1, in $(<json)"
}

# profile FILE OPTION...: writes the JSON of that profile to the file "json".
profile() {
	kftrace profile --json -i "$OUT/profile-times-$1.kft" "${@:2}" >json
}

load_kftrace
load_fixture handoffs
export run=/sys/module/handoffs/parameters/run

# One task sleeps, one works with a CPU to itself, and one works beside a greedier one.
cat >work <<'EOF'
sleep 0.3
taskset -c 1 dd if=/dev/zero of=/dev/null bs=32M count=6 status=none
taskset -c 1 sh -c 'while :; do :; done' &
taskset -c 1 nice -n 6 busybox dd if=/dev/zero of=/dev/null bs=32M count=6 2>/dev/null
kill $!
EOF
kftrace record --sched -g hrtimer_nanosleep -g read_zero -l do_nanosleep \
	-o "$OUT/profile-times-sched.kft" -- bash work
profile sched
holds 'length == 3 and all(.split == .calls and
	.total_ns == .running_ns + .irq_ns + .runnable_ns + .sleeping_ns and
	.self_ns == .self_running_ns + .self_irq_ns + .self_runnable_ns + .self_sleeping_ns)'
profile sched --comm sleep --sort self-sleeping
holds '.[0].func == "do_nanosleep" and .[0].self_sleeping_ns > .[0].total_ns / 2 and
	.[1].self_sleeping_ns == 0 and .[1].sleeping_ns == .[0].sleeping_ns'
assert_eq "$(kftrace export --format folded --weight sleeping --comm sleep \
	"$OUT/profile-times-sched.kft")" \
	"hrtimer_nanosleep;do_nanosleep $(jq -s '.[0].sleeping_ns' json)"
profile sched --comm dd
holds '.[0] | .running_ns > .runnable_ns + .sleeping_ns'
profile sched --comm busybox
holds '.[0] | .runnable_ns > .running_ns + .sleeping_ns and .irq_ns > 0'

# Request 1 waits for its work, 2 returns before it, 3 is a device's, and 4 never comes to an end.
cat >work <<'EOF'
echo sync 1 dk >$run
echo route 2 dh >$run
echo submit 3 >$run
sleep 0.3
echo -complete 0 >$run
echo tick >$run
sleep 0.3
echo -cancel >$run
EOF
kftrace record --link 'disk device ho_submit:tag => ho_complete:tag' \
	--debuginfo "$MODULES/handoffs.ko" -g ho_request -l :mod:handoffs \
	-o "$OUT/profile-times-follow.kft" -- bash work
profile follow --slowest 9 ho_request
holds 'length == 4 and map(.total_ns) == (map(.total_ns) | sort | reverse) and
	all(.total_ns == (.time | add) and .total_ns == (.path | map(.duration_ns) | add) and
	    .time.unknown_ns == 0 and .time.sleeping_ns == 0 and .rearms == (.request == 4))'
profile follow --slowest 1 --request 1
holds '.[0] | .time.queued_ns > 0 and [.path[] | select(.via) | .via + " " + .func] ==
	["timer ho_delayed", "workqueue ho_delayed", "kthread_work ho_kthread_work"]'
profile follow --slowest 1 --request 2
holds '.[0] | .total_ns > .duration_ns and
	[.path[].via // empty] == ["timer", "workqueue", "hrtimer"]'
assert_match "$(kftrace profile --slowest 1 --request 3 "$OUT/profile-times-follow.kft")" \
	'most of the time, [0-9.]+%, was spent in the device \(disk\)'
profile follow --slowest 1 --request 4
holds '[.[0].path[] | select(.via)] | length <= 2'
