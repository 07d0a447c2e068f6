# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace why" says why a function can or cannot be traced, and start and record give the same
# explanation. "kftrace list" shows prototypes and selects by source file.
# needs: stock
# kernels: 6.12
# timeout: 240
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# verdicts NAME...: prints the answer of "kftrace why" for each name, as "FUNCTION VERDICT MODULE
# NAME...".
verdicts() {
	kftrace why --json --debuginfo "$MODULES/untraceable.ko" "$@" |
		jq -r '[.func, .verdict, .module // "-"] + .names | join(" ")'
}

assert_eq "$(verdicts traceable_caller untraceable_inlined tun_chr_open)" 'traceable_caller not-loaded untraceable
untraceable_inlined inlined untraceable traceable_caller
tun_chr_open not-loaded tun'

load_fixture untraceable
load_fixture modload_one
load_fixture modload_two
assert_eq "$(verdicts traceable_caller untraceable_{inlined,notrace,no_pg} \
	traceable_calelr:mod:untraceable modload_same_name)" \
	'traceable_caller traceable untraceable traceable_caller
untraceable_inlined inlined untraceable traceable_caller
untraceable_notrace notrace untraceable
untraceable_no_pg no-pg untraceable
traceable_calelr unknown - traceable_caller
modload_same_name several - modload_one modload_two'

kftrace why vfs_read >out
assert_eq "$(<out)" 'vfs_read: it can be traced, in vmlinux
    try: kftrace record -l vfs_read'
assert_fails kftrace why vfs_raed >out
assert_match "$(<out)" 'did you mean vfs_read\b'

load_kftrace
assert_fails kftrace start -l untraceable_inlined --debuginfo "$MODULES/untraceable.ko" 2>err
assert_match "$(<err)" "nothing to trace for 'untraceable_inlined': it was inlined into traceable_caller \[untraceable\]$"
assert_match "$(<err)" '^ +try: kftrace start -l traceable_caller$'
assert_fails kftrace record -l traceable_caller -g traceable_calelr -- true 2>err
assert_match "$(<err)" 'did you mean traceable_caller'
assert_no_match "$(<err)" "nothing to trace for 'traceable_caller'"

assert_eq "$(kftrace list --debuginfo "$MODULES/untraceable.ko" --file untraceable_with_pg.c '*_caller')" \
	$'traceable_caller [untraceable]\tint traceable_caller(int x, const char *const *names)'
assert_fails kftrace list --debuginfo "$MODULES/untraceable.ko" --file with_pg.c :mod:untraceable 2>err
assert_match "$(<err)" "file 'with_pg.c': the debug info has no such"
