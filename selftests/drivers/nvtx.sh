# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The programs in nvtx/, which are workloads and no drivers. They are built with NVIDIA's own NVTX 3
# headers, which come with Nsight Systems. libnvToolsExt is NVTX 2.

DRIVER_INPUTS+=("$SELFTESTS"/drivers/nvtx/* "$SELFTESTS/programs/uvm.h")

driver_build() {
	local lib=root/usr/lib/x86_64-linux-gnu

	mkdir root src
	(cd root && GUEST_COMPONENT=non-free \
	 unpack "$GUEST_ARCH" nsight-systems-target libnvtoolsext1 libstdc++6)
	cp -L "$lib"/{libnvToolsExt.so.1,libstdc++.so.6} src
	CPATH=$lib/nsight-systems/target-linux-x64/nvtx/include make -f "$HARNESS/programs.mk" \
		SRC="$SELFTESTS/drivers/nvtx" TOP="$TOP" CC="$ROOTFS_CC" SYSROOT="$SYSROOT" DESTDIR=src
	rm -rf root
}
