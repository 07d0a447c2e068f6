# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writing to the filter with '>' replaces its rules, '>>' adds to them, and '!' removes one. What is
# read from the file can be written back.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

assert_chain() {
	clear_trace
	fx chain 1
	assert_eq "$(calls)" "$1"
}

trace_fixture fx_a
put filter fx_b
assert_chain fx_b
echo 'fx_c' >>"$KFT/filter"
echo 'fx_c' >>"$KFT/filter"
assert_chain 'fx_b fx_c'
assert_eq "$(lines filter)" fx_b,fx_c
echo '!fx_b' >>"$KFT/filter"
assert_chain fx_c

# A single function can be excluded from a glob.
put filter 'fx_?:mod:fixture :mod:modload-one'
echo '!fx_b' >>"$KFT/filter"
assert_chain 'fx_a fx_c'

rules=$(<"$KFT/filter")
functions=$(lines functions)
assert_eq "$functions" '# pending: :mod:modload_one,fx_a [fixture],fx_c [fixture]'
put filter ''
put filter "$rules"
assert_eq "$(<"$KFT/filter")" "$rules"
assert_eq "$(lines functions)" "$functions"
assert_chain 'fx_a fx_c'
