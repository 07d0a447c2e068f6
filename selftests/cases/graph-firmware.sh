# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A graph works across calls into UEFI firmware, which runs on its own page tables. Every such call
# has its return, and the firmware's variables read as they do untraced.
# needs: x86 efi stock
# kernels: 6.12
# devices: uefi
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/graph.sh"

modprobe efivarfs
mkdir variables
mount -t efivarfs efivarfs variables
trap 'umount variables' EXIT
untraced=$(cat variables/* | cksum)

load_kftrace
kftrace start --graph --stack -l '*efi*,switch_mm*,kernel_fpu_*'
assert_eq "$(cat variables/* | cksum)" "$untraced" 'the variables'
kftrace stop
calls=$(kftrace dump --json -l efi_call_rts | jq -r 'select(.func).type' | sort | uniq -c | xargs)
assert_match "$calls" '^([1-9][0-9]*) entry \1 exit$'
assert_eq "$(kft_stat returns_missed)" 0
