# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the KUnit suites under kunit/. Each of their cases counts as a test.
# needs: kunit
# kernels: 6.12 debug
# timeout: 600
. "$(dirname "$0")/../fixtures/torture.sh"

if [[ -e $MODULES/kunit.ko ]]; then
	load_fixture kunit
elif [[ ! -d /sys/kernel/debug/kunit ]]; then
	modprobe kunit enable=1
fi
load_fixture kftrace_kunit "seed=$((SEED % 2 ** 32))" "races=$(short_or_long 1 10)"

for results in /sys/kernel/debug/kunit/*/results; do
	suite=$(basename "${results%/*}")
	cat "$results" >"$suite.ktap"
	grep -vE '^ *ok [0-9]+ [^#]*$' "$suite.ktap" || true
	# The lines of a suite's cases are indented by four spaces. A skipped case counts as failed.
	sed -nE -e 's/^    ok (.*) # SKIP.*/    not ok \1 (skipped)/' \
		-e "s/^    ((not )?ok) [0-9]+ /\1 $suite./p" "$suite.ktap" >>"$SUBTESTS"
done
cat ./*.ktap >"$OUT/kunit.ktap"
assert_match "$(<"$SUBTESTS")" '^ok ' 'KUnit cases'
assert_no_match "$(<"$OUT/kunit.ktap")" '^ *not ok |# SKIP'
