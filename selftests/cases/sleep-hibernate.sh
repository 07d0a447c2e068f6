# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A graph across a hibernation comes back whole, though the calls that copy memory are
# hooked. It has the freeze and the restore, and says what the image could not hold.
# needs: hibernation
# kernels: newest 6.12
# devices: nvme-large
# With 52-bit addresses, arm64's Linux 6.12 oopses in a restore, traced or not.
# append: arm64.nolva
# boot: sleeps
# timeout: 600
# extended: yes
. "$(dirname "$0")/../fixtures/sleep.sh"

load_fixture fixture
prepare_hibernation
load_kftrace
kftrace start --graph -l 'hibernat*,swsusp_*,dpm_*,fx_[abc]' \
	-l kernel_page_present -n 'swsusp_page_is_*,swsusp_*set_page*'
echo disk >/sys/power/state
# The kernel's log is back at the moment of the image too.
assert_match "$(dmesg)" 'hibernation exit'
assert_no_match "$(dmesg)" 'Image saving'
fx chain 1
kftrace stop
kftrace dump --json >all.json
assert_whole_across_sleep all.json
assert_timed hibernate all.json
assert_eq "$(jq -r 'select(.type == "entry").func // .text // .causes[]? |
	select(test("^(dpm_suspend|dpm_resume|suspend|kftrace: hibernation.*)$")) | .[:11]' all.json |
	xargs)" 'dpm_suspend kftrace: hi suspend dpm_resume'
assert_eq "$(tree | tail -n 5)" "$(chain_tree 1)"
