# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace diff" finds no difference between the faults of two loads of nvidia-uvm. With a planted
# change of its prefetch threshold, the runs part where the first fault's region is larger.
# needs: uvm
# kernels: 6.12
# drivers: uvm
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# record NAME PARAMETER...: loads the driver anew, and records NAME.kft.
record() {
	load_uvm "${@:2}"
	kftrace record -o "$1.kft" --debuginfo "$MODULES/nvidia-uvm.ko" -g 'uvm_vm_fault*' \
		-l 'uvm_va_block_*:mod:nvidia_uvm' -n 'uvm_va_block_*page*' -- uvm-touch
	rmmod nvidia_uvm
}

load_kftrace
record good
record same
record bad uvm_perf_prefetch_threshold=1

kftrace diff good.kft same.kft | tee text
assert_match "$(<text)" '^The runs do not part\.$'
assert_match "$(<text)" '^--- GOOD good.kft: [0-9]{3,} calls$'

assert_fails kftrace diff --json good.kft bad.kft >json
assert_eq "$(jq -cs '.[0] | [.bad[0].request, .path[-1].bad.func, .func, .values]' json)" \
	'[1,"uvm_va_block_service_copy","uvm_va_block_make_resident_copy",[{"name":"region.outer","good":16,"bad":512}]]'
