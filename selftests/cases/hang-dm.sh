# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A read from a suspended device-mapper device is shown with its age and its arguments, although
# the ring has long overwritten its entries. A stuck trigger fires while the read waits.
# kernels: 6.12
# needs: btf
. "$(dirname "$0")/../fixtures/fixture.sh"

in_disk_sleep() {
	[[ $(<"/proc/$1/stat") == *') D '* ]]
}

# open_call FUNC FILTER: applies the jq FILTER to that call in the file open.json.
open_call() {
	jq -r --arg func "$1" "select(.func == \$func and .tid == $reader) | $2" open.json
}

modprobe dm_zero
dmsetup create --noudevsync hang --table '0 2048 zero'
dmsetup mknodes hang
trap 'dmsetup resume --noudevsync hang; wait; dmsetup remove --noudevsync hang' EXIT
dmsetup suspend --noudevsync hang

load_kftrace
kftrace start --graph -b 16 -l vfs_read -l blkdev_read_iter -l submit_bio_wait -l vfs_write \
	--arg 'blkdev_read_iter:iocb->ki_pos'
dd if=/dev/mapper/hang of=/dev/null bs=4096 skip=3 count=1 iflag=direct status=none &
reader=$!
wait_until 20 in_disk_sleep "$reader"
for cpu in 0 1; do
	taskset -c "$cpu" dd if=/dev/zero of=/dev/null bs=1 count=1000 status=none
done
assert_match "$(<"$KFT/trace")" 'LOST [0-9]+ EVENTS\] \(overwritten'
assert_no_match "$(<"$KFT/trace")" "dd-$reader "

cat "$KFT/open_calls"
assert_match "$(<"$KFT/open_calls")" "dd-$reader .*: vfs_read\(0x\w+, 0x\w+, 0x1000, "
kftrace dump --open | tee open.txt
assert_match "$(<open.txt)" "s  dd-$reader +vfs_read\(.*count=0x1000.* <-ksys_read$"

kftrace dump -o "$OUT/hang.kft"
kftrace report --open --json -P "$reader" "$OUT/hang.kft" >open.json
assert_eq "$(jq -r 'select(.type == "open").func' open.json | xargs)" \
	'vfs_read blkdev_read_iter submit_bio_wait'
assert_eq "$(open_call vfs_read .args.count)" 4096
assert_eq "$(open_call blkdev_read_iter '.args["iocb->ki_pos"]')" 12288
assert_eq "$(open_call submit_bio_wait '"\(.depth) \(.uncertain)"')" '2 null'
kftrace report --json -P "$reader" "$OUT/hang.kft" >events.json
assert_eq "$(jq -r 'select(.recovered).func' events.json | xargs)" \
	'vfs_read blkdev_read_iter submit_bio_wait'
kftrace profile --json -P "$reader" "$OUT/hang.kft" >profile.json
assert_eq "$(jq 'select(.func == "vfs_read").open_ns' profile.json)" "$(open_call vfs_read .open_ns)"

printf '%s\n' 'break stuck:submit_bio_wait>100ms' 'wait 20' ps "bt $reader" 'print count' \
	'print bio->bi_iter.bi_sector' | kftrace monitor | tee monitor.txt
assert_eq "$(tail -n 2 monitor.txt | sed 's/.* //' | xargs printf '%d ')" '4096 24 '
assert_match "$(<monitor.txt)" "^frozen: dd-$reader .*trigger: stuck:submit_bio_wait>100ms \(open for"
assert_match "$(<monitor.txt)" "s  dd-$reader +blkdev_read_iter\(.*iocb->ki_pos=12288"
assert_eq "$(sed -nE 's/^ => (\w+).*, open for .*/\1/p' monitor.txt | xargs)" \
	'submit_bio_wait blkdev_read_iter vfs_read'
in_disk_sleep "$reader"

# What was open at the freeze is still known after the reader has gone.
dmsetup resume --noudevsync hang
wait "$reader"
kftrace dump --open --json >open.json
assert_eq "$(open_call vfs_read '"\(.comm) \(.args.count) \(.returned_since)"')" 'dd 4096 true'
put tracing_on 1
assert_no_match "$(kftrace dump --open)" "dd-$reader "
