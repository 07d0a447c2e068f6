# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each write of dd is traced on its way into the nvme driver, with its sector, and each completion
# is traced in the disk's interrupt. The block layer's own count of writes agrees.
# needs: nvme btf
# kernels: newest 6.1
# devices: nvme
. "$(dirname "$0")/../harness/lib.sh"

writes() {
	awk '{ print $5 }' /sys/block/nvme0n1/stat
}

load_nvme
load_kftrace
head -c 64K /dev/urandom >data
before=$(writes)
kftrace record --graph --stack -l 'nvme_queue_rq*,nvme_setup_cmd,nvme_irq' \
	--arg 'blk_mq_start_request:rq->__sector' -- \
	dd if=data of=/dev/nvme0n1 bs=4k seek=100 oflag=direct status=none
assert_eq $(($(writes) - before)) 16 "the block layer's count"
cmp data <(dd if=/dev/nvme0n1 bs=4k skip=100 count=16 iflag=direct status=none)
kftrace report --json >json
assert_no_match "$(<json)" '"type":"lost"|"stack_cut"'

assert_eq "$(jq -r 'select(.type == "entry" and .func == "blk_mq_start_request") |
		    .args["rq->__sector"]' json | xargs)" "$(seq -s ' ' 800 8 920)" sectors
assert_eq "$(jq -s '[.[] | select(.type == "entry" and .func == "nvme_setup_cmd" and
				  .module == "nvme_core" and .depth > 0)] | length' json)" 16 commands
assert_eq "$(jq -s '[.[] | select(.type == "exit" and .func == "nvme_irq" and .level == 2 and
				  (.retval == "IRQ_HANDLED" or .retval == "0x1"))] | length' json)" \
	16 interrupts
# Linux 5.10 dispatches the requests from a worker, so a stack may start there.
assert_eq "$(jq -r 'select(.type == "entry" and .func == "nvme_setup_cmd") | [.stack[].func] | join(" ")' \
	json | grep -cE '^nvme_setup_cmd .*nvme_queue_rqs? .*blk_mq_.* (vfs_write|worker_thread) ')" 16 stacks
