# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel survives a torture and a suspend with all its functions wrapped, and neither KASAN nor
# lockdep reports anything.
# needs: wrap suspend kasan
# kernels: debug
# boot: sleeps
# timeout: 900
. "$(dirname "$0")/../fixtures/whole_kernel.sh"

torture_whole_kernel
