# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Records a graph that overruns a small ring, so that the recording has gaps. The host case
# views-gaps reads it.
# kernels: 6.12
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

load_kftrace
kftrace record -g vfs_read -b 64 -- dd if=/proc/kallsyms of=/dev/null bs=4k count=300 2>err
assert_match "$(<err)" '[1-9][0-9]* events lost'
install -m 644 trace.kft "$OUT/record-gaps.kft"
