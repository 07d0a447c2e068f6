# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# nvidia-uvm refuses to create an external range on top of a managed one, although the ioctl returns
# 0. "kftrace errors" finds the origin of that error in the driver's range tree.
# needs: uvm
# kernels: 6.1 6.12
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

codes=/drivers/uvm/common/inc/nvstatuscodes.h

load_uvm
load_kftrace
kftrace record --graph --debuginfo "$MODULES/nvidia-uvm.ko" \
	-l 'uvm_ioctl* uvm_unlocked_ioctl* *create_external*:mod:nvidia_uvm uvm_range_tree_*' \
	-- uvm-touch overlap
install -m 644 trace.kft "$OUT/uvm-overlap.kft"
kftrace errors --codes $codes
kftrace errors --codes $codes --json >json
assert_eq "$(jq -c '[.origin, .error, .outcome, .count, .chain[0].retval]' json)" \
	'["uvm_range_tree_add","NV_ERR_UVM_ADDRESS_IN_USE","unreported",1,0]'
assert_match "$(jq -r '[.chain[].func] | join(" ")' json)" \
	'^uvm_unlocked_ioctl.* uvm_api_create_external_range .*uvm_range_tree_add$'
assert_eq "$(jq -c '.chain[-1].args | keys_unsorted' json)" '["tree","node"]'

# The compiler has given the three returns of that code one line, but each has its own check.
checks=$(jq -r '.sites[].lines[].line' json | while read -r line; do
	sed -n "$((line + 1))p" /drivers/uvm/nvidia-uvm/uvm_range_tree.c
done)
assert_eq "$(grep -c 'return NV_ERR_UVM_ADDRESS_IN_USE;' <<<"$checks") $(wc -l <<<"$checks")" '3 3'

# The user's own conventions and codes add to the names of the installed driver.
mkdir -p /usr/src
ln -s /drivers/uvm /usr/src/nvidia-1
echo 'function uvm_range_tree_add nonzero' >conventions
echo '#define MY_ERROR 1' >mine.h
kftrace errors --conventions conventions --codes mine.h >text
rm /usr/src/nvidia-1
assert_match "$(<text)" '^1 x NV_ERR_UVM_ADDRESS_IN_USE from uvm_range_tree_add'

# An error trigger fires on the driver's NV_STATUS codes, both with the condition that the command
# supplies and with the one that the manual gives for the module's triggers file.
for condition in '' " if \$retval:u32 != 0 && \$retval:u32 < 0x10000"; do
	kftrace start --debuginfo "$MODULES/nvidia-uvm.ko" -l uvm_range_tree_add \
		--trigger "error:uvm_range_tree_add$condition"
	assert_match "$(<"$KFT/triggers")" ' != 0 && [$]retval:u32 < 0x10000$'
	uvm-touch
	assert_eq "$(<"$KFT/frozen")" '' 'after calls that succeed'
	uvm-touch overlap
	assert_match "$(<"$KFT/frozen")" ': trigger: error:uvm_range_tree_add'
	kftrace reset
done
