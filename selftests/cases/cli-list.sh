# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace list" accepts the same patterns as the filter file, and works without the kftrace module.
# needs: btf
# kernels: newest 6.12
. "$(dirname "$0")/../harness/lib.sh"

assert_fails kftrace list :mod:fixture 2>err
assert_match "$(<err)" "module 'fixture' is not loaded"

load_fixture fixture
assert_eq "$(kftrace list :mod:fixture | cut -f1)" \
	"$(grep ' \[fixture\]$' "$TRACEFS/available_filter_functions" | grep -v ^__ftrace_invalid)"
assert_eq "$(kftrace list 'fx_[abc]' '!fx_b+0x1c/0x40 [fixture]' | cut -f1 | sort | xargs)" \
	'fx_a [fixture] fx_c [fixture]'
assert_eq "$(kftrace list --json 'vfs_read(), fx_a' | jq -c '[.func, .module]' | tr -d '\n')" \
	'["vfs_read",null]["fx_a","fixture"]'

assert_fails kftrace list vfs_read vfs_raed >out 2>err
assert_eq "$(cut -f1 out)" vfs_read
assert_eq "$(cut -f2 out)" 'ssize_t vfs_read(struct file *file, char *buf, size_t count, loff_t *pos)' 'from BTF'
assert_match "$(<err)" "no traceable function matches 'vfs_raed'"
