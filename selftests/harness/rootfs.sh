# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# Builds the guest's user space, as root.cpio. A guest keeps that in memory, because starting a
# program over 9p is slow. With one of Debian's kernels it holds Debian's packages, and with the
# user's own kernel it holds copies of the host's programs.

CLI_PACKAGES=(
	libc6-dev libbpf-dev libcapstone-dev libdrm-dev libdw-dev libedit-dev
	libelf-dev libiberty-dev libnanopb-dev libsqlite3-dev libtraceevent-dev libyajl-dev
	libzstd-dev zlib1g-dev
)
ROOTFS_TOOLS=(
	bash bsdutils busybox coreutils diffutils dmsetup findutils gawk grep jq kmod libdrm-tests
	mount ncurses-base procps sed util-linux
)
ROOTFS_APPLETS=(gzip hexdump ip killall less nc ping vi xxd zcat)
# The programs of ROOTFS_TOOLS that are copied from the host for the user's own kernel.
ROOTFS_COMMANDS=(
	'[' base64 basename bash busybox cat chmod chown chrt cksum cmp comm cp cut date dd df diff
	dirname dmesg dmsetup du echo env expr false find flock fold free gawk grep head id insmod
	install join jq kill ln ls lsmod mkdir mkfifo mknod mktemp modetest modinfo modprobe more
	mount mountpoint mv nice nl nproc nsenter od paste pgrep pkill printf prlimit ps readlink
	realpath rev rm rmdir rmmod script sed seq setpriv setsid sha256sum shuf sleep sort split
	stat stty sync sysctl tac tail taskset tee test timeout touch tr true truncate tty umount
	uname uniq unshare wc xargs yes
)

cpio_create() {
	cpio --quiet --create --format=newc --owner=0:0
}

# Adds the last files to the root in the current directory, and packs it into ../root.cpio.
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

# copy_libraries ROOT PROGRAM...: copies the host's libraries that these programs load. They go
# under ROOT/usr, since ROOT may not have its link /lib yet.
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
		# Several names may be links to one program, which is copied only once.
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

# Sets ROOTFS to the directory of the selected kernel's user space, and ROOTFS_CC and SYSROOT to the
# compiler and the sysroot for its programs. SYSROOT is empty if the guest uses the host's
# libraries.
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
