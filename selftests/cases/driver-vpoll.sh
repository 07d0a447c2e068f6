# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's vpoll driver is traced from open to release, with its real arguments.
# needs: vpoll
# kernels: 6.1
# drivers: vpoll
. "$(dirname "$0")/../harness/lib.sh"

load_vpoll
load_kftrace
echo ':mod:vpoll' >"$KFT/filter"
vpoll-events &
pid=$!
wait "$pid"
cat "$KFT/trace" >trace
cp trace "$OUT/vpoll.trace"

# Each event becomes "TASK FUNCTION ARG1 ... ARG6 CALLER".
sed -nE 's/^ *(\S+) +\[[0-9]+\] \S+ +[0-9.]+: (\w+)\((.*)\) <-(\S+).*/\1 \2 \3 \4/p' trace |
	tr -d , >events
assert_eq "$(cut -d ' ' -f 2 events | xargs)" \
	'vpoll_open vpoll_ioctl vpoll_poll vpoll_ioctl vpoll_release' calls
assert_eq "$(cut -d ' ' -f 1 events | sort -u)" "vpoll-events-$pid" task

# All five calls are given the same struct file.
read -r _ _ inode file _ <events
assert_match "$file" '^0xff[0-9a-f]{14}$' 'struct file'
assert_eq "$(awk '$2 == "vpoll_ioctl" { print $3, $4, $5, $NF }' events)" \
	"$file 0x5e01 0x5 __x64_sys_ioctl"$'\n'"$file 0x5e02 0x1 __x64_sys_ioctl" ioctls
assert_match "$(<events)" " vpoll_poll $file .* do_sys_poll$"
assert_match "$(<events)" " vpoll_release $inode $file .* __fput$"

stack=$(grep -m 1 -A 3 ': vpoll_ioctl(' trace | awk '$1 == "=>" { print $2 }' | xargs)
assert_eq "$stack" 'vpoll_ioctl __x64_sys_ioctl do_syscall_64' stack
assert_eq "$(kft_stat lost)" 0 lost
