# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In Chromium, the HTML page has every figure of "kftrace profile", and opens the slowest and the
# failed calls as "report" and "errors" have them.
# after: page-recordings record-gaps errors-uvm errors-follow
# needs: btf uvm nvme stock-module-btf
# kernels: 6.12
# packages: chromium
# timeout: 900
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

cp "$OUT"/{page-{stack,markup,open},record-gaps,uvm-overlap,errors-{path,async}}.kft .
"$TOP/selftests/browser/run" figures
"$TOP/selftests/browser/run" calls
