# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's user space: Debian packages, unpacked. "sysroot" is what programs
# are compiled against; "root.cpio" is the part of it that a guest keeps in
# memory, where starting a program costs far less than over 9p.

CLI_PACKAGES=(
	libc6-dev libbpf-dev libcapstone-dev libdw-dev libedit-dev libelf-dev
	libzstd-dev
)
ROOTFS_PACKAGES=(
	bash bsdutils busybox coreutils diffutils findutils gawk grep jq kmod
	mount ncurses-base procps sed util-linux "${CLI_PACKAGES[@]}"
)
ROOTFS_APPLETS=(gzip hexdump ip killall less nc ping vi xxd zcat)

rootfs_unpack() {
	local name

	mkdir -p sysroot/{dev,etc,proc,root,run,sys,tmp,usr/{bin,sbin,lib,lib64}}
	cd sysroot || exit
	ln -s usr/{bin,sbin,lib,lib64} .
	unpack_closure "$GUEST_ARCH" "${ROOTFS_PACKAGES[@]}"

	# An absolute link would lead the linker to the host's libraries.
	find . -lname '/*' | while read -r name; do
		ln -sfnr "$PWD$(readlink "$name")" "$name"
	done
	ln -s bash usr/bin/sh
	ln -s gawk usr/bin/awk
	for name in "${ROOTFS_APPLETS[@]}"; do
		[[ -e usr/bin/$name ]] || ln -s busybox "usr/bin/$name"
	done
	printf '%s\n' root:x:0:0::/root:/bin/bash \
		nobody:x:65534:65534::/:/bin/bash >etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >etc/group

	find . \( -path ./usr/share -o -path ./usr/include -o -name '*.a' \
		-o -name gconv -o -name 'perl*' \) -prune -o -print |
		cpio_create >../root.cpio
}

cpio_create() {
	cpio --quiet --create --format=newc --owner=0:0
}

# Set ROOTFS to the user space of the selected kernel's architecture.
rootfs_prepare() {
	need cpio
	ROOTFS=$CACHE/rootfs/$GUEST_ARCH-$(digest "$GUEST_SUITE" \
		"${ROOTFS_PACKAGES[@]}" "${ROOTFS_APPLETS[@]}")
	cached "$ROOTFS" "fetching the $GUEST_ARCH guest's programs" rootfs_unpack
}
