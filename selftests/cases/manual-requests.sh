# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The commands of the tutorial on requests print what it shows.
# needs: nvme virtio-gpu uvm stock-module-btf
# kernels: 6.12
# devices: nvme-bad-sector nvme-slow virtio-gpu
# drivers: fio uvm
# append: drm_kms_helper.fbdev_emulation=0
# timeout: 400
# extended: yes
. "$(dirname "$0")/../fixtures/manual.sh"

modprobe nvme
load_virtio_gpu
load_uvm uvm_enable_builtin_tests=1
load_kftrace
install_fio
cp "$MODULES/nvidia-uvm.ko" .
DISK=$(nvme_disk kftrace) SLOW=$(nvme_disk slow)
export DISK SLOW
EXCERPTS=yes run_page "$TOP/Documentation/tutorial-requests.md"

# In the last recording, the test has queued six items, each with its own argument.
kftrace report --json | grep -F '"_basic_start_stop_callback"' >runs
assert_eq "$(jq -s 'map(select(.type == "handoff" and .link == "nv_kthread_q").object) | unique' runs)" \
	"$(jq -s 'map(select(.type == "entry" and .comm == "basic_q").args.args) | unique' runs)"
assert_eq "$(grep -c '"type":"handoff",' runs)" 6
