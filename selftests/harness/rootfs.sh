# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# The guest's user space. "root.cpio" is what a guest keeps in memory, where starting
# a program costs far less than over 9p. Debian's guests get Debian's packages, unpacked,
# and the user's own kernel gets copies of the host's programs.

CLI_PACKAGES=(
	libc6-dev libbpf-dev libcapstone-dev libdw-dev libedit-dev libelf-dev
	libzstd-dev
)
ROOTFS_TOOLS=(
	bash bsdutils busybox coreutils diffutils findutils gawk grep jq kmod libdrm-tests
	mount ncurses-base procps sed util-linux
)
ROOTFS_APPLETS=(gzip hexdump ip killall less nc ping vi xxd zcat)
# What a guest takes from ROOTFS_TOOLS on the host.
ROOTFS_COMMANDS=(
	'[' base64 basename bash busybox cat chmod chown chrt cksum cmp comm cp cut date dd df diff
	dirname dmesg du echo env expr false find flock fold free gawk grep head id insmod install
	join jq kill ln ls lsmod mkdir mkfifo mknod mktemp modetest modinfo modprobe more mount
	mountpoint mv nice nl nproc nsenter od paste pgrep pkill printf prlimit ps readlink realpath
	rev rm rmdir rmmod script sed seq setpriv setsid sha256sum shuf sleep sort split stat stty
	sync sysctl tac tail taskset tee test timeout touch tr true truncate tty umount uname uniq
	unshare wc xargs yes
)

cpio_create() {
	cpio --quiet --create --format=newc --owner=0:0
}

# Completes the root in the current directory, and packs it beside that.
rootfs_pack() {
	local name

	mkdir -p dev etc proc root run sys tmp
	ln -s bash usr/bin/sh
	ln -s gawk usr/bin/awk
	for name in "${ROOTFS_APPLETS[@]}"; do
		[[ -e usr/bin/$name ]] || ln -s busybox "usr/bin/$name"
	done
	printf '%s\n' root:x:0:0::/root:/bin/bash \
		nobody:x:65534:65534::/:/bin/bash >etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >etc/group

	find . \( -path './usr/share/*' ! -path '*/terminfo*' -o -path ./usr/include -o -name '*.a' \
		-o -name gconv -o -name 'perl*' \) -prune -o -print |
		cpio_create >../root.cpio
}

rootfs_unpack() {
	mkdir sysroot
	cd sysroot || exit
	unpack_root "$GUEST_ARCH" "${ROOTFS_TOOLS[@]}" "${CLI_PACKAGES[@]}"
	rootfs_pack
}

# copy_libraries ROOT PROGRAM...: the host's libraries that these load. ROOT has no /lib yet.
copy_libraries() {
	{ ldd "${@:2}" 2>/dev/null || true; } | sed -nE 's|.*\s(/\S+) \(0x.*|\1|p' | sort -u |
		while read -r library; do
			install -D "$library" "$1/usr${library#/usr}"
		done
}

rootfs_copy_host() {
	local name path paths=()

	rm -rf root
	mkdir root
	cd root || exit
	usr_skeleton
	for name in "${ROOTFS_COMMANDS[@]}"; do
		path=$(type -P "$name") || die "a guest needs the host's '$name', which is not installed"
		# Many names can be one program.
		path=$(realpath "$path")
		[[ -e usr/bin/${path##*/} ]] || cp "$path" usr/bin
		[[ -e usr/bin/$name ]] || ln -s "${path##*/}" "usr/bin/$name"
		paths+=("$path")
	done
	copy_libraries . "${paths[@]}"
	for path in /{lib,usr/share}/terminfo/?/@(dumb|linux|vt220|xterm); do
		install -Dm644 "$path" "usr/share/${path#/@(lib|usr/share)/}"
	done
	rootfs_pack
}

# Set ROOTFS to the user space for the selected kernel, and ROOTFS_CC and SYSROOT to
# what compiles programs for it. SYSROOT is empty if they are the host's own.
rootfs_prepare() {
	local CROSS TOOLCHAIN

	need cpio
	if [[ $KERNEL_KIND == own && ${GUEST_ARCH/amd64/x86_64} == "${HOSTTYPE/aarch64/arm64}" ]]; then
		need gcc "${ROOTFS_TOOLS[@]}" "${CLI_PACKAGES[@]}"
		ROOTFS=$CACHE/rootfs/host ROOTFS_CC=gcc SYSROOT=
		locked "$ROOTFS" rootfs_copy_host
		return
	fi
	ROOTFS=$CACHE/rootfs/$GUEST_ARCH-$(digest "$GUEST_SUITE" \
		"${ROOTFS_TOOLS[@]}" "${CLI_PACKAGES[@]}" "${ROOTFS_APPLETS[@]}")
	cached "$ROOTFS" "fetching the $GUEST_ARCH guest's programs" rootfs_unpack
	toolchain_prepare "$GUEST_SUITE" "$GUEST_ARCH"
	ROOTFS_CC=${CROSS}gcc SYSROOT=$ROOTFS/sysroot
}
