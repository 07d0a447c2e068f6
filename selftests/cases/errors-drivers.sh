# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On healthy runs of nvme, xfs and virtio-gpu, "kftrace errors" lists only results that really are
# errnos. When a run has a failure, that comes first. "report" agrees with it.
# needs: nvme xfs virtio-gpu stock-module-btf
# kernels: 6.12
# devices: nvme-bad-sector virtio-gpu
# drivers: xfs
# append: drm_kms_helper.fbdev_emulation=0
# timeout: 300
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# trace NAME FUNCTIONS COMMAND...: records NAME.kft, and exits as the command does.
trace() {
	kftrace record -b 16384 --graph -o "$1.kft" -l "$2" -- "${@:3}"
}

# first NAME: prints the error and the origin of the first chain.
first() {
	kftrace errors --json "$1.kft" | jq -rs '.[0] | "\(.error) \(.origin)"'
}

# errors NAME: prints the distinct errors, handled ones included.
errors() {
	kftrace errors --all --json "$1.kft" | jq -rs 'map(.error) | unique | join(" ")'
}

load_nvme
load_kftrace

nvme=':mod:nvme :mod:nvme_core'
bad_read=(dd if=/dev/nvme0n1 of=/dev/null bs=4k skip=199998 count=4 iflag=direct)
trace disk "$nvme" dd if=/dev/nvme0n1 of=/dev/nvme0n1 bs=4k count=16 iflag=direct conv=fsync
assert_eq "$(errors disk)" ''
assert_match "$(kftrace report disk.kft)" 'nvme_setup_cmd\(.* = BLK_STS_OK'
assert_fails trace ioctl "$nvme" stty -F /dev/nvme0
assert_eq "$(first ioctl)" '-ENOTTY nvme_dev_ioctl'

# Each status comes from a field, and passes through a converter. One caller is not traced.
assert_fails trace medium "$nvme blk_status_to_errno submit_bio_wait" "${bad_read[@]}"
kftrace errors medium.kft
assert_eq "$(kftrace errors --json medium.kft | jq -r '"\(.error) \(.origin) \(.converter.func)"')" \
	'-ENODATA submit_bio_wait blk_status_to_errno
-ENODATA __blkdev_direct_IO_simple blk_status_to_errno
BLK_STS_MEDIUM nvme_complete_rq nvme_error_status'

kftrace start -l nvme_error_status --trigger error:nvme_error_status
assert_fails "${bad_read[@]}"
assert_match "$(<"$KFT/frozen")" ': trigger: error:nvme_error_status'
kftrace reset

# The file system ends before the bad sector.
LD_LIBRARY_PATH=/drivers/xfs /drivers/xfs/mkfs.xfs -qK -d size=320m /dev/nvme0n1
modprobe xfs
mkdir xfs
cat >work <<'END'
mount -t xfs /dev/nvme0n1 xfs
mkdir xfs/many
for i in {1..60}; do echo "$i" >"xfs/many/$i"; done
cp /usr/bin/true xfs && xfs/true
sync
ls -l xfs/many >/dev/null
mv xfs/many/1 xfs/one
eval "${1:-}"
rm -r xfs/many
umount xfs
END
trace healthy :mod:xfs bash -e work
assert_eq "$(errors healthy)" '-ENODATA -ENOENT -ENOPARAM'
kftrace errors healthy.kft 2>notes >/dev/null
assert_match "$(<notes)" 'guessed to be plain numbers, not errors: xfs_next_bit '
kftrace report --flat healthy.kft >text
assert_match "$(<text)" 'xfs_next_bit returned -1 '
assert_match "$(<text)" 'xfs_filemap_fault returned VM_FAULT_LOCKED '
assert_eq "$(grep -oE 'returned -E\w+' text | sort -u | cut -d ' ' -f 2 | xargs)" \
	'-ENODATA -ENOENT -ENOPARAM'

trace failing :mod:xfs bash -e work '! busybox fallocate -l 300000000 xfs/large
	! setpriv --reuid 65534 chown 65534 xfs/one'
assert_match "$(first failing)" '^-ENOSPC xfs_'
assert_eq "$(kftrace errors --json failing.kft | jq -cs '.[1] | [.error, .guessed, .chain[0].func]')" \
	'["-EPERM",null,"xfs_vn_setattr"]'

load_virtio_gpu
gpu=':mod:virtio_gpu :mod:drm'
mode=$(modetest -M virtio_gpu -c | awk '$3 == "connected" { print $1; exit }'):800x600
trace display :mod:virtio_gpu modetest -M virtio_gpu -s "$mode"
assert_eq "$(errors display)" ''
# modetest sets a gamma table and DRM asks for vblank interrupts, but the device has neither.
trace drm "$gpu" modetest -M virtio_gpu -s "$mode"
assert_eq "$(errors drm)" '-EINVAL -ENOSYS'
assert_eq "$(first drm)" '-ENOSYS drm_mode_gamma_set_ioctl'
trace format "$gpu" modetest -M virtio_gpu -s "$mode@RG16"
assert_eq "$(first format)" '-EINVAL virtio_gpu_mode_dumb_create'
