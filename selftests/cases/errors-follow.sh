# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With --follow, "kftrace errors" puts a read's medium error down to its completion, once, however
# much of the way is traced, and also when the read was asynchronous.
# needs: nvme stock-module-btf
# kernels: 6.12
# devices: nvme-bad-sector
# drivers: fio
# timeout: 400
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# trace NAME ROOT FUNCTIONS COMMAND...: records NAME.kft of a command that fails.
trace() {
	assert_fails kftrace record -F --follow -o "$OUT/errors-$1.kft" -g "$2" -l "$3" -- "${@:4}"
}

# chains NAME: a line for each chain, with the result of its first call and its last hand-off.
chains() {
	kftrace errors --json "$OUT/errors-$1.kft" | jq -r '[.count, .outcome, .error, .origin,
		.chain[0].func, .chain[0].error // "ok", [.chain[].handoffs[]?.link][-1]] | join(" ")'
}

load_nvme
load_kftrace
install_fio

# The third of these blocks has the bad sector.
bad_read=(dd if=/dev/nvme0n1 of=/dev/null bs=4k skip=199998 count=4 iflag=direct)
path=':mod:nvme :mod:nvme_core blk_* blkdev_* __blkdev_* submit_bio* bio_endio aio_complete*'

trace driver blkdev_read_iter ':mod:nvme_core submit_bio_wait' "${bad_read[@]}"
trace path blkdev_read_iter "$path" "${bad_read[@]}"
trace root blkdev_read_iter blkdev_read_iter "${bad_read[@]}"
trace async blkdev_read_iter "$path" fio --name=bad --filename=/dev/nvme0n1 --direct=1 --thread \
	--ioengine=libaio --iodepth=8 --offset=$((199996 * 4096)) --size=32k --output=/dev/null

for name in driver path root; do
	assert_eq "$(chains $name)" \
		'1 failed BLK_STS_MEDIUM nvme_complete_rq blkdev_read_iter -ENODATA block' $name
done
assert_eq "$(chains async)" '1 unreported BLK_STS_MEDIUM nvme_complete_rq blkdev_read_iter ok block'
