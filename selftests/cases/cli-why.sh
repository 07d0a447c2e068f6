# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# why tells what became of a function, start and record repeat it, and list
# knows prototypes and source files.
# needs: stock
# kernels: 6.12
# timeout: 240
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# verdicts NAME...: "FUNCTION VERDICT MODULE NAME..." lines.
verdicts() {
	kftrace why --json --debuginfo "$MODULES/fates.ko" "$@" |
		jq -r '[.func, .verdict, .module // "-"] + .names | join(" ")'
}

assert_eq "$(verdicts fate_host fate_inlined tun_chr_open)" 'fate_host not-loaded fates
fate_inlined inlined fates fate_host
tun_chr_open not-loaded tun'

load_fixture fates
load_fixture tenant_one
load_fixture tenant_two
assert_eq "$(verdicts fate_{host,inlined,notrace,unhooked,hots:mod:fates} tenant_twin)" \
	'fate_host traceable fates fate_host
fate_inlined inlined fates fate_host
fate_notrace notrace fates
fate_unhooked no-pg fates
fate_hots unknown - fate_host
tenant_twin several - tenant_one tenant_two'

kftrace why vfs_read >out
assert_eq "$(<out)" 'vfs_read: it can be traced, in vmlinux
    try: kftrace record -l vfs_read'
assert_fails kftrace why vfs_raed >out
assert_match "$(<out)" 'did you mean vfs_read\b'

load_kftrace
assert_fails kftrace start -l fate_inlined --debuginfo "$MODULES/fates.ko" 2>err
assert_match "$(<err)" "nothing to trace for 'fate_inlined': it was inlined into fate_host \[fates\]$"
assert_match "$(<err)" '^ +try: kftrace start -l fate_host$'
assert_fails kftrace record -l fate_host -g fate_hots -- true 2>err
assert_match "$(<err)" 'did you mean fate_host'
assert_no_match "$(<err)" "nothing to trace for 'fate_host'"

assert_eq "$(kftrace list --debuginfo "$MODULES/fates.ko" --file fates_hooked.c '*_host')" \
	$'fate_host [fates]\tint fate_host(int x, const char *const *names)'
assert_fails kftrace list --debuginfo "$MODULES/fates.ko" --file hooked.c :mod:fates 2>err
assert_match "$(<err)" "file 'hooked.c': the debug info has no such"
