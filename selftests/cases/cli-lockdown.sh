# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Under kernel lockdown, "kftrace doctor" and "kftrace start" say that lockdown prevents tracing.
# Signing the module does not get around it.
# needs: source
# kernels: debug
# boot: own
. "$(dirname "$0")/../harness/lib.sh"

export KFTRACE_MODULE=$MODULES/kftrace.ko
echo integrity >/sys/kernel/security/lockdown
assert_fails kftrace doctor >out
assert_match "$(<out)" '^fail +lockdown +integrity'
assert_fails kftrace start -l vfs_read 2>err
assert_match "$(<err)" 'lockdown \(integrity\)'

# At the integrity level the kernel loads a signed module, but refuses to open its debugfs files.
load_fixture signed/kftrace
mapfile -t files < <(find "$KFT" -type f)
assert_ge "${#files[@]}" 20 files
for file in "${files[@]}"; do
	! { : <"$file"; } 2>err || fail "$file opens"
	assert_match "$(<err)" 'not permitted' "$file"
done
assert_exits 1 'lockdown \(integrity\)' kftrace start -l vfs_read
rmmod kftrace

echo confidentiality >/sys/kernel/security/lockdown
assert_fails load_fixture signed/kftrace
assert_match "$(dmesg)" 'kftrace: the kernel is locked down'
