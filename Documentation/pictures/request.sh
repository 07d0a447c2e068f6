# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Records the reads of an nvme disk for make.sh, in a guest.
# devices: nvme
# shellcheck source=../../selftests/harness/lib.sh
. /selftests/harness/lib.sh

echo guest >/proc/sys/kernel/hostname
modprobe nvme
load_kftrace
kftrace record -o "$OUT/reads.kft" --follow -g blkdev_read_iter \
	-l ':mod:nvme :mod:nvme_core submit_bio io_schedule*' -- \
	dd if="$(nvme_disk kftrace)" of=/dev/null bs=128k count=400 iflag=direct status=none
