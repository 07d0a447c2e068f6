# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# nvidia-uvm's own header names its ioctl commands, which are plain numbers.
# after: errors-uvm
# needs: uvm
# kernels: 6.12
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

source=$MODULES/../drivers/uvm
commands() {
	kftrace report -i "$OUT/uvm-overlap.kft" --flat -l uvm_ioctl "$@" |
		sed -nE 's/.* cmd=(\w+),.*/\1/p' | paste -sd ' '
}

assert_eq "$(commands)" '0x30000001 75 73'
assert_eq "$(commands --header "$source/nvidia-uvm/uvm_linux_ioctl.h" -I "$source/common/inc")" \
	'UVM_INITIALIZE UVM_MM_INITIALIZE UVM_CREATE_EXTERNAL_RANGE'
