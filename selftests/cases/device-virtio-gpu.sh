# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# modetest sets a display mode on virtio-gpu. The trace follows its ioctl down to the command that
# gives the display its size, and shows the device's answer arriving in a worker.
# needs: virtio-gpu
# kernels: newest 6.12
# devices: virtio-gpu
# append: drm_kms_helper.fbdev_emulation=0
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

load_virtio_gpu
load_kftrace
connector=$(modetest -M virtio_gpu -c | awk '$3 == "connected" { print $1; exit }')
kftrace record --graph --stack --ustack -l 'drm_mode_setcrtc virtio_gpu_cmd_set_scanout' \
	-l 'virtio_gpu_dequeue_ctrl_func security_file_ioctl' \
	-- modetest -M virtio_gpu -s "$connector:800x600" >shown
assert_match "$(<shown)" '^setting mode 800x600'
kftrace report --json >json

# Without the module's types, the width and the height are the fourth and fifth registers.
jq -c 'select(.type == "entry" and .func == "virtio_gpu_cmd_set_scanout" and .comm == "modetest" and
	      any(.stack[]; .func == "drm_mode_setcrtc"))' json >scanout
size='[800,600]'
kernel_has stock-module-btf || size='["0x320","0x258"]'
assert_eq "$(jq -c '[.args.width // .args.arg4, .args.height // .args.arg5]' scanout | uniq)" "$size"
assert_eq "$(jq -r '"\(.module) \(.depth)"' scanout | uniq)" 'virtio_gpu 1'
assert_match "$(jq -r 'select(.type == "exit" and .func == "drm_mode_setcrtc").retval' json)" \
	'^(0|0x0)$'
assert_match "$(jq -r 'select(.type == "entry" and .func == "virtio_gpu_dequeue_ctrl_func").comm' \
	json)" '^kworker/'
assert_eq "$(jq -c 'select(.type == "entry" and .func == "drm_mode_setcrtc") |
	[.ustack[:3][].func]' json | uniq)" '["ioctl","drmIoctl","drmModeSetCrtc"]'
assert_match "$(kftrace report -l security_file_ioctl)" ' cmd=DRM_IOCTL_MODE_SETCRTC, '
assert_no_match "$(<json)" '"type":"lost"'
