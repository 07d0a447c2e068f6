# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A graph that is recorded across a hibernation is intact afterwards, although the functions that
# copy memory into the image are traced. It shows the freeze and the restore, and marks the calls
# that came too late for the image as lost.
# needs: hibernation
# kernels: newest 6.12
# devices: nvme-large
# Turn off 52-bit addresses, with which Linux 6.12 on arm64 oopses in a restore, even untraced.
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
# The restore has also taken the kernel's log back to the moment of the image.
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
