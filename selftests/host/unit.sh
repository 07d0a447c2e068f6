# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the command's unit tests. Each of their cmocka cases counts as a test.
# kernels: none
# packages: libcmocka-dev xz-utils zstd clang dwz pahole
# timeout: 600
. "$(dirname "$0")/../harness/lib.sh"

status=0
CMOCKA_MESSAGE_OUTPUT=TAP flock "$HOST_BUILD.lock" \
	make -sk -C "$TOP/userspace" O="$HOST_BUILD" check >results 2>&1 || status=$?
grep -v '^ok ' results || true
sed -nE -e 's/^ok (.*) # SKIP.*/not ok \1 (skipped)/' -e 's/^((not )?ok) [0-9]+ (- )?/\1 /p' results >"$SUBTESTS"
assert_eq "$status" 0 'status of make check'
assert_match "$(<"$SUBTESTS")" '^ok ' 'unit tests'
