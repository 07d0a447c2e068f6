# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# speedscope reads the timeline and the folded stacks of nvidia-uvm's faults.
# after: record-uvm
# needs: uvm
# kernels: 6.1
# packages: chromium
# timeout: 900
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

cp "$OUT/uvm-faults.kft" trace.kft
kftrace report --json >report.json
kftrace export --format perfetto >uvm.json
kftrace export --format folded >uvm.folded
"$TOP/selftests/browser/run" speedscope
