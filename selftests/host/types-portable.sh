# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A recording carries its own types, so it reads the same on the host, which knows nothing of the
# traced module.
# needs: gcc
# kernels: 6.12 arm64
# after: types-expressions
. "$(dirname "$0")/../harness/lib.sh"

kftrace report "$OUT/types-expressions.kft" >text
kftrace report --json "$OUT/types-expressions.kft" >json
assert_same text "$OUT/types-expressions.txt"
assert_same json "$OUT/types-expressions.json"
assert_match "$(<text)" 'item->state=TY_BUSY'
