# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kexec starts another kernel while a graph of kernel_kexec() is being recorded. The new kernel has
# no root file system, and its panic over that shows that it has booted.
# needs: x86 kexec stock
# kernels: 6.12
# boot: dies
# expect: kexec_core: Starting new kernel
# expect: Kernel panic - not syncing: VFS: Unable to mount root
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
kftrace start -l '*' -g kernel_kexec --stack
kexec-file "$KERNEL_IMAGE" "$(</proc/cmdline)"
