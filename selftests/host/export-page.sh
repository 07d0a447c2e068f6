# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In Chromium, the HTML page of nvidia-uvm's page faults shows the same figures as "kftrace report",
# and all of its controls work.
# after: record-uvm
# needs: uvm
# kernels: 6.1
# packages: chromium
# timeout: 900
# extended: yes
. "$(dirname "$0")/../fixtures/uvm.sh"

cp "$OUT/uvm-faults.kft" trace.kft
kftrace report --json >report.json
kftrace export --format html >uvm.html
kftrace export --weight calls -o counts.html
"$TOP/selftests/browser/run" uvm
