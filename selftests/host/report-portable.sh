# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A recording that a guest has made reads the same on the host, whatever the guest's architecture,
# and without root.
# after: record-graph
. "$(dirname "$0")/../harness/lib.sh"

as_user=()
((EUID)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
cp "$(command -v kftrace)" "$OUT/record-graph.kft" .
chmod -R a+rX .
"${as_user[@]}" ./kftrace report -i record-graph.kft >text
assert_same text "$OUT/record-graph.txt"
assert_match "$(./kftrace report --raw record-graph.kft)" ' fx_c\(0x1, 0xb, 0xc\b'

arch=x86_64
[[ $KERNEL != arm64* ]] || arch=aarch64
assert_eq "$(kftrace report --json record-graph.kft | jq -r '.arch // empty')" "$arch"
