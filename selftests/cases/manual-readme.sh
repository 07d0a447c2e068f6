# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The README's commands print what it shows.
# needs: uvm
# kernels: 6.12
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../fixtures/manual.sh"

load_uvm
load_kftrace
cp "$MODULES/nvidia-uvm.ko" /drivers/uvm/common/inc/nvstatuscodes.h .
run_page "$TOP/README.md"

# The commands that the README gives after "make install".
kftrace doctor
kftrace record --graph -l 'vfs_*' -F -- cat /proc/version
assert_match "$(kftrace report)" ' vfs_read\(file='
