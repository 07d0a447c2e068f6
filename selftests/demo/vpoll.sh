# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "make demo": a small character device, from open to release.
# parts: kmod programs
# needs: vpoll
# drivers: vpoll
. "$(dirname "$0")/show.sh"

load_vpoll
show 'insmod kftrace.ko'
show "echo ':mod:vpoll' > $KFT/filter"
show vpoll-events
show "cat $KFT/trace"
