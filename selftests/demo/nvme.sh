# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "make demo DRIVER=nvme": one write to an NVMe disk, from the block layer to its interrupt.
# parts: kmod cli
# needs: nvme
# devices: nvme
. "$(dirname "$0")/show.sh"

load_nvme
show 'insmod kftrace_stub.ko'
show 'insmod kftrace.ko'
cd "$SCRATCH"
show "kftrace record -g 'nvme_queue_rq*' -g nvme_irq -l :mod:nvme -l nvme_setup_cmd -l 'nvme_complete*' \\
	-- dd if=/dev/zero of=/dev/nvme0n1 bs=4k count=1 oflag=direct status=none"
show 'kftrace report'
