# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The walk finds bp in a frame that saves it far down, or else leaves the step to the kernel.
# needs: orc
. "$(dirname "$0")/../fixtures/fixture.sh"

# verify FUNCTION: how many of its stacks agree, how many of those are our own, how many disagree.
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
