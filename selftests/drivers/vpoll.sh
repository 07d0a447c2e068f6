# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# vpoll, a small character device. It builds on 6.1 and not on 6.12.

driver_build() {
	unpack amd64 vpoll-dkms
	mv usr/src/vpoll-* src
	kbuild M="$PWD/src" KCFLAGS=-g modules
	ln src/vpoll.ko .
}
