# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With no option but --follow, each read of an nvme disk is joined to its own completion. The
# critical path names a slow disk and a busy CPU, and "errors" a completion that failed.
# needs: nvme btf stock-module-btf
# kernels: 6.12
# devices: nvme-bad-sector nvme-slow
# drivers: fio
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# follow NAME ROOT OPTION...: records $OUT/follow-NAME.kft, which becomes $recording.
follow() {
	recording=$OUT/follow-$1.kft
	kftrace record -b 8192 -o "$recording" --follow -g "$2" \
		-l ':mod:nvme :mod:nvme_core aio_complete_rw' "${@:3}"
}

# Has fio read 64 blocks, and prints for each request what it began with and what it ended with: its
# kiocb, and the queue and id of its command.
reads() {
	follow "$1" aio_read -e nvme -- fio --name=reads --filename="$fast" --size=32m --direct=1 \
		--rw=randread --ioengine=libaio --iodepth=8 --number_ios=64 --thread \
		--output=fio.log "${@:2}"
	kftrace report --json "$recording" | jq -s '
		(map(select(.type == "entry") | { key: "\(.call)", value: .request }) | from_entries) as $of |
		map(select(.type == "entry" or .type == "event") | .request //= $of["\(.call)"]) |
		def all_of(name; f): map(select((.func // .name) == name) | f);
		def command: "\(.fields.qid)/\(.fields.cid)";
		group_by(.request) | map(select(.[0].request) | {
			began: all_of("aio_read"; .args.req), ended: all_of("aio_complete_rw"; .args.kiocb),
			sent: map(select(.name == "nvme_setup_cmd") | command),
			returned: map(select(.type == "event" and .name == "nvme_complete_rq") | command),
		})' >reads.json
	assert_eq "$(jq 'map(select(.began == .ended and (.returned | length) == 1)) | length' reads.json)" \
		64 "$1: reads with their own completion"
}

slowest() {
	kftrace profile --slowest 1 --json "$recording" | jq -r "select(.rank == 1) | $1"
}

modprobe nvme
load_kftrace
install_fio
fast=$(nvme_disk kftrace) slow=$(nvme_disk slow)
dd=(dd of=/dev/null bs=4k iflag=direct status=none)

reads fio
assert_eq "$(jq 'map(select(.sent == .returned)) | length' reads.json)" 64 'command ids'
# One system call queues eight reads, and issues them after their roots have returned.
reads plugged --iodepth_batch_submit=8 --iodepth_batch_complete_min=8
# With an I/O scheduler, completions come one by one.
echo mq-deadline >"/sys/block/${fast#/dev/}/queue/scheduler"
reads scheduled

follow slow blkdev_read_iter -- "${dd[@]}" if="$slow" count=8
assert_eq "$(slowest '.path | max_by(.duration_ns) | "\(.kind) \(.link)"')" 'device block'

# The hog starts once the first block has been read.
follow hog blkdev_read_iter -- taskset -c 0 sh -c "
	taskset -c 1 dd if=$slow bs=512 count=20 iflag=direct status=none |
		{ head -c 1; timeout 3 taskset -c 1 chrt --fifo 1 yes; cat; } >/dev/null"
assert_eq "$(slowest .largest)" runnable

assert_fails follow medium blkdev_read_iter -- "${dd[@]}" if="$fast" skip=199998 count=4
assert_eq "$(kftrace errors --json "$recording" | jq -rs '.[0] | "\(.origin) \(.chain[0].func)"')" \
	'nvme_complete_rq blkdev_read_iter'
