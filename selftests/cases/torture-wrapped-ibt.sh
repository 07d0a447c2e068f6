# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel survives a torture and a suspend with all its functions wrapped, while the stub enters
# them in the way that indirect branch tracking requires. QEMU does not emulate the tracking itself.
# needs: x86 suspend stock
# kernels: newest
# boot: sleeps
# timeout: 900
# extended: yes
. "$(dirname "$0")/../fixtures/whole_kernel.sh"

load_fixture kftrace_stub ibt=1
torture_whole_kernel
