# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The Perfetto UI opens both formats of the timeline, and finds in them the calls, the arrows and the
# states of threads that "report --json" has.
# after: follow-nvme profile-times record-gaps
# needs: nvme btf stock-module-btf
# kernels: 6.12
# packages: chromium
# timeout: 900
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

cp "$OUT"/{follow-fio,profile-times-follow,profile-times-sched,record-gaps}.kft .
cp "$TOP"/selftests/recordings/format-{1-types,2-follow}.kft .
"$TOP/selftests/browser/run" perfetto
