# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kftrace's own unwinder finds the saved bp of a frame that keeps it up to 29 words down. If it is
# further down, the kernel's unwinder takes over. Either way the stack is correct.
# needs: orc
. "$(dirname "$0")/../fixtures/fixture.sh"

# verify FUNCTION: compares its stacks with the kernel's. Prints how many agree, how many of those
# kftrace's unwinder made alone, and how many disagree.
verify() {
	echo "$1:mod:saved_bp" >"$KFT/filter"
	echo 1 >"$KFT/options/verify_stacks"
	load_fixture saved_bp
	rmmod saved_bp
	echo 0 >"$KFT/options/verify_stacks"
	echo "$(kft_stat stacks_agreed) $(kft_stat stacks_agreed_own) $(kft_stat stacks_disagreed)"
}

load_kftrace
assert_eq "$(verify saved_bp_near)" '8 8 0' 'within 29 words'
assert_eq "$(verify saved_bp_far)" '12 0 0' 'further down'
