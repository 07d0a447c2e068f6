# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# xfs is the kernel's own module, so only mkfs.xfs is fetched, with the libraries that a guest lacks.

driver_build() {
	unpack "$GUEST_ARCH" xfsprogs libinih1 liburcu8
	mkdir src
	find . \( -name mkfs.xfs -o -name 'libinih.so.1' -o -name 'liburcu.so.8' \) -print0 |
		xargs -0 cp -L -t src
}
