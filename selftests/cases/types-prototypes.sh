# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every argument and result of 200 functions with random prototypes is decoded exactly, both from
# DWARF and from BTF. fixtures/prototypes.py generates them from KFTRACE_SEED.
# needs: gcc
# kernels: 6.12 arm64
# timeout: 300
. "$(dirname "$0")/../harness/lib.sh"

# check dwarf|btf [OPTION...]: records all the calls with types from that source, and compares their
# values.
check() {
	KFTRACE_TYPES=$1 kftrace record --graph -l 'proto_*:mod:prototypes' "${@:2}" -o "$1.kft" -- \
		sh -c 'echo 1 >/sys/module/prototypes/parameters/run'
	kftrace report --json "$1.kft" | jq -cn 'inputs | select(.type == "entry") |
		{func: .func, args} + (input | with_entries(select(.key == "retval")))' >"$1"
	install -m 644 "$1.kft" "$OUT/prototypes-$1.kft"
	assert_eq "$(diff want "$1" | head -n 12)" '' "$1: $(modinfo -d "$MODULES/prototypes.ko")"
}

load_fixture prototypes
load_kftrace
jq -c . "$MODULES/prototypes.json" >want
assert_eq "$(wc -l <want)" 200 prototypes

check dwarf --debuginfo "$MODULES/prototypes.ko"
if [[ ! -e /sys/kernel/btf/prototypes ]]; then
	# A module that is built against this kernel's headers gets no BTF, so use the copy that the
	# harness has added it to.
	check btf --debuginfo "$MODULES/btf/prototypes.ko"
else
	check btf
fi
