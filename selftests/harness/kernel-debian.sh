# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# Fetches kernels from Debian's mirror, as stock packages or as source to build. Each comes with the
# compiler of its own Debian suite.

# release_parts PACKAGE: prints those dependencies of PACKAGE that are parts of the same kernel
# release, such as its modules or its common headers.
release_parts() {
	guest_apt "$GUEST_ARCH" apt-cache depends "$1" |
		awk '$1 == "Depends:" && $2 ~ /^linux-(base|binary|modules|headers)-[0-9]/ { print $2 }'
}

# link_image IMAGE: makes IMAGE available as ./vmlinuz. An arm64 image may be compressed inside an
# EFI program, which QEMU 7.2 cannot boot, so it is unpacked. The EFI program's header gives the
# offset, the size and the compression method of the image.
link_image() {
	local offset size method

	if [[ $(dd if="$1" bs=4 skip=1 count=1 status=none | tr -d '\0') != zimg ]]; then
		ln -s "$1" vmlinuz
		return
	fi
	read -r offset size < <(od -An -tu4 -j8 -N8 "$1")
	method=$(dd if="$1" bs=8 skip=3 count=1 status=none | tr -dc '[:lower:]')
	[[ $method != zstd ]] || need zstd
	dd if="$1" iflag=skip_bytes,count_bytes bs=1M skip="$offset" count="$size" status=none |
		"${method/xzkern/xz}" -dc >vmlinuz
}

stock_unpack() {
	local GUEST_SUITE=$KERNEL_SUITE image headers release parts

	image=$(dependency "$GUEST_ARCH" "linux-image-$KERNEL_PACKAGE" ^linux-image-)
	release=${image#linux-image-}
	headers=linux-headers-$release
	mapfile -t parts < <({ release_parts "$image"; release_parts "$headers"; } | sort -u)

	usr_skeleton
	unpack "$GUEST_ARCH" "$image" "$headers" "${parts[@]}"
	unpack amd64 "$(dependency "$GUEST_ARCH" "$headers" ^linux-kbuild-)"
	relocate_tree "$TOOLCHAIN" usr/lib/linux-kbuild-*
	sed -Ei "s|([ =])/usr/src/|\1$PWD/usr/src/|" "usr/src/$headers/Makefile"
	depmod -b . "$release"
	link_image "$(find boot "lib/modules/$release" -maxdepth 1 -type f -name 'vmlinuz*' -print -quit)"
	ln -s "usr/src/$headers" build
}

stock_fetch() {
	toolchain_prepare "$KERNEL_SUITE" "$GUEST_ARCH"
	cached "$KERNEL_DIR" "fetching the $KERNEL kernel" stock_unpack
}

# Unpacks the kernel's source. A package name without a version stands for the suite's latest.
source_unpack() {
	local GUEST_SUITE=$KERNEL_SUITE package=$KERNEL_PACKAGE

	[[ $package == *[0-9] ]] || package=$(dependency amd64 "$package" ^linux-source-)
	unpack amd64 "$package"
	tar -xf "usr/src/$package.tar.xz" --strip-components=1 --no-same-owner
	rm "usr/src/$package.tar.xz"
}

# Set KERNEL_SOURCE to the pristine tree of the selected kernel.
kernel_source() {
	need xz-utils
	KERNEL_SOURCE=$CACHE/source/$KERNEL_PACKAGE
	cached "$KERNEL_SOURCE" "fetching $KERNEL_PACKAGE" source_unpack
}

kernel_options() {
	local name

	for name in "${KERNEL_FRAGMENTS[@]}"; do
		grep '^CONFIG_' "$HARNESS/config/$name.config"
	done
}

# Runs make on the kernel's source. The suite's compiler builds the kernel, and the host's compiler
# builds the tools that run during the build.
source_make() {
	with_compiler make -C "$KERNEL_SOURCE" O="$KERNEL_DIR/build" -j"$(nproc)" \
		HOSTCC=gcc HOSTLD=ld HOSTAR=ar "$@"
}

source_configure() {
	kernel_options >options
	source_make KCONFIG_ALLCONFIG="$PWD/options" allnoconfig
	# Kconfig silently drops an option whose dependencies are not met.
	if grep -vxFf build/.config options; then
		die "the options above did not reach the kernel's configuration"
	fi
	ln -s build/arch/x86/boot/bzImage vmlinuz
}

source_fetch() {
	need gcc libc6-dev bc bison flex libelf-dev libssl-dev openssl perl python3 zlib1g-dev
	toolchain_prepare "$KERNEL_SUITE" "$GUEST_ARCH"
	kernel_source
	cached "$KERNEL_DIR" "configuring the $KERNEL kernel" source_configure
}

source_build() {
	cached "$KERNEL_DIR/compiled" "building the $KERNEL kernel, once" source_make bzImage modules
}
