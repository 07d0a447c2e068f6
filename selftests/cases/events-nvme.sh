# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The tracepoints of a real driver read as in ftrace's own buffer. Their losses are counted, a killed
# recorder's are cleared by the released reset, and list and why know them.
# needs: nvme releases
# kernels: 6.12
# devices: nvme
. "$(dirname "$0")/../harness/lib.sh"

reads=(dd if=/dev/nvme0n1 of=/dev/null bs=4k skip=100 iflag=direct status=none)

load_nvme
load_kftrace
echo block:block_rq_issue block:block_rq_complete >"$TRACEFS/set_event"
kftrace record --graph -l nvme_setup_cmd,nvme_irq -e nvme -e 'block:block_rq_*,!block_rq_insert' \
	-e sys_enter_lseek -- "${reads[@]}" count=8
echo >"$TRACEFS/set_event"
# The format names the classes of priority without their values, so only the kernel can print them.
block_lines() {
	grep -oE 'block_rq_(issue|complete): .*' | sed -E 's/ (be|0x2),/ CLASS,/'
}
assert_eq "$(kftrace report --flat | block_lines)" "$(block_lines <"$TRACEFS/trace")" "the text"
kftrace report --json >json
field() {
	jq -r "select(.name == \"$1\") | $2" json | xargs
}
assert_eq "$(field block_rq_issue .fields.sector)" "$(seq -s ' ' 800 8 856)"
assert_eq "$(field nvme_setup_cmd '.fields.cdw10 | .[0] + 256 * .[1]')" "$(seq -s ' ' 800 8 856)"
assert_eq "$(field nvme_complete_rq '.fields | [.disk, .qid, .cid] | @csv')" \
	"$(field nvme_setup_cmd '.fields | [.disk, .qid, .cid] | @csv')"
assert_eq "$(field nvme_setup_cmd .call)" \
	"$(jq -r 'select(.type == "entry" and .func == "nvme_setup_cmd").call' json | xargs)"
assert_match "$(field sys_enter_lseek 'select(.comm == "dd" and .fields.fd == 0).fields.offset')" \
	'\b409600\b'

# These records are more than the instance's buffer holds, and it inherits this option.
trap 'echo 1 >"$TRACEFS/options/overwrite"' EXIT
echo 0 >"$TRACEFS/options/overwrite"
kftrace record -b 8192 -e raw_syscalls -- \
	taskset 1 dd if=/dev/zero of=/dev/null bs=1 count=12000 status=none 2>err
assert_ge "$(sed -nE 's/.*wrote ([0-9]+) events.* 0 lost/\1/p' err)" 48000
assert_match "$(<err)" 'kftrace and its interrupts were left out'

# Each read is set up once and completed once, and the small ring cannot hold them all.
kftrace start -e nvme_setup_cmd,nvme_complete_rq -b 16
echo 0 >"$KFT/options/overwrite"
"${reads[@]}" count=600
assert_ge "$(kft_stat lost_full)" 1
assert_eq "$(kftrace dump --json | jq -s 'map(if .type == "event" then 1 else .count // 0 end) | add')" 1200
kftrace reset

kftrace record -e nvme --log -- sh -c 'touch started; exec sleep 1000' &
wait_until 60 test -e started
kill -KILL $!
assert_match "$(<"$KFT/names/events")" ' nvme:nvme_sq on$'
kftrace-ead3f2f reset
assert_no_match "$(<"$KFT/names/events")" ' on$'
assert_eq "$(ls "$TRACEFS/instances"; cat "$KFT/filter" "$TRACEFS/set_event")" ''

assert_eq "$(kftrace list 'nvme:*_sq')" $'nvme:nvme_sq\tctrl_id disk qid sq_head sq_tail'
assert_exits 1 "try: kftrace list -e 'sched_switch'" kftrace list sched_switch
assert_eq "$(kftrace why --json sched_switch | jq -c '[.verdict, .cure]')" \
	'["tracepoint","try: kftrace record -e sched:sched_switch"]'
assert_exits 1 'try: kftrace start -e sched:sched_switch' kftrace start -l sched_switch
assert_exits 2 'did you mean: -e sched_switch' kftrace start -e sched_swich
