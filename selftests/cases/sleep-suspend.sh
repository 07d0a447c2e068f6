# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A graph that is recorded across a suspend to RAM shows the suspend and the resume, with correct
# times and with a driver's own callbacks. The calls in between, some of which never return, are
# marked as lost.
# needs: suspend nvme
# kernels: newest 6.12 6.1
# devices: nvme
# boot: sleeps
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/sleep.sh"

load_nvme
load_kftrace
put options/stack 0
put options/graph 1
put filter 'pm_suspend acpi_hw_legacy_sleep'
suspend_to_ram
assert_match "$(tree | tail -n 1)" '^(\} /\* pm_suspend|pm_suspend.*;.*) = 0x0 '
assert_match "$(<"$KFT/trace")" '^CPU:0 \[LOST 1 EVENTS\] \(suspend\)$'

# A slow trigger gets the correct duration, even if no event since the resume has resynchronised the
# clock.
put filter ''
put options/graph 0
put triggers 'slow:pm_suspend>1us'
suspend_to_ram
assert_match "$(<"$KFT/frozen")" 'trigger: slow:pm_suspend>1us \(took [0-9]{7,11} ns\)'

echo 0 >/sys/power/pm_async
kftrace start -b 65536 -g pm_suspend -l '*'
suspend_to_ram
kftrace stop
kftrace dump --json -l 'pm_suspend,dpm_suspend_start,dpm_resume_end,nvme_suspend,nvme_resume' \
	>some.json
assert_eq "$(jq -r 'select(.type == "exit" or .causes == ["suspend"]) | .func // "gap"' some.json |
	xargs)" 'nvme_suspend dpm_suspend_start gap nvme_resume dpm_resume_end pm_suspend'
assert_timed pm_suspend some.json
assert_eq "$(jq -r 'select(.causes == ["suspend"]).count' some.json)" "$(kft_stat lost_suspend)"
assert_eq "$(kft_stat returns_missed)" 0
assert_eq "$(jq -c 'select(.parent_unknown)' some.json)" '' 'calls that the gap cut off'
dd if=/dev/nvme0n1 of=/dev/null bs=4k count=1 iflag=direct status=none
