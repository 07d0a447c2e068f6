# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace graph --static" names the targets of an indirect call, using the return addresses in a
# recording. The recording is left in $OUT/code.kft for host cases.
. "$(dirname "$0")/../fixtures/fixture.sh"

load_fixture fixture
load_kftrace
kftrace record --graph -l 'fx_job_run fx_do_* fx_[abc] fx_args fx_tails fx_jump fx_hop fx_step' -- \
	sh -c 'echo chain 1 >/proc/fixture; echo chain 2 >/proc/fixture; echo tail 1 >/proc/fixture'
install -m 644 trace.kft "$OUT/code.kft"

kftrace graph --static "$MODULES/fixture.ko" -i trace.kft --root fx_job_run --json >json
assert_eq "$(jq -r '.targets[]? | "\(.callee)=\(.calls)"' json | sort | paste -sd ' ')" \
	'fx_do_chain=2 fx_do_tail=1'
assert_no_match "$(<json)" '"type":"note"'
