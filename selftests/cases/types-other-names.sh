# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A function keeps its prototype under any of its names and with a transparent union, from DWARF
# and from BTF.
# needs: module-btf gcc
# kernels: 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

RUN='echo 1 | tee /sys/module/{aliases,values}/parameters/run >/dev/null'

# args FUNCTION: prints the arguments of its calls.
args() {
	jq -c --arg name "$1" 'select(.func == $name and .type == "entry").args' json | paste -sd ' '
}

load_fixture values
load_kftrace

# The first round starts before the module is loaded.
load="insmod $MODULES/aliases.ko"
for source in dwarf btf; do
	KFTRACE_TYPES=$source kftrace record --graph --debuginfo "$MODULES/values.ko" \
		-l case_either -l hidden_real:mod:aliases -l alias_real:mod:aliases \
		--if 'alias_other:count == 2' -- bash -c "$load; $RUN" 2>err || fail "$(<err)"
	load=:
	kftrace report --json >json
	assert_match "$(<err)" 'hidden_real is another name of hidden_local' $source
	assert_eq "$(args hidden_local)" '{"number":3} {"number":4}' $source
	assert_match "$(args alias_real)$(args alias_other)" '^\{"text":"two","count":2\}$' $source
	assert_match "$(args case_either)" '^\{"what":"0xffff\w+","count":41\}$' $source
	assert_match "$(kftrace report)" 'case_either\(.*= 42 ' $source
done
assert_match "$(kftrace list hidden_real)" '^hidden_local \[aliases\].*\(long int number\)$'

# For the host case types-debuginfod.
cp trace.kft "$OUT/aliases.kft"
