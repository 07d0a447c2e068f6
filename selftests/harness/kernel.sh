# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest kernels. Each is a directory in the cache that holds "vmlinuz",
# "build" (what kbuild's -C takes) and, for a stock kernel, "lib/modules".

ALL_KERNELS=(newest 6.1 6.12 arm64 debug)
# "make test-all" takes those; these others are compiled for, and given the smoke run.
SMOKE_KERNELS=(rt arm64-6.12)

# kernel_select NAME: set KERNEL, KERNEL_DIR and what goes with them.
# A stock kernel names the suffix of its metapackages; one that we build names
# its source package and its fragments under config/.
kernel_select() {
	KERNEL=$1 GUEST_ARCH=amd64 KERNEL_SUITE=$GUEST_SUITE KERNEL_FRAGMENTS=()
	case $KERNEL in
	6.1)	KERNEL_PACKAGE=amd64 ;;
	6.12)	KERNEL_PACKAGE=6.12-amd64 ;;
	arm64)	KERNEL_PACKAGE=arm64 GUEST_ARCH=arm64 ;;
	rt)	KERNEL_PACKAGE=6.12-rt-amd64 ;;
	arm64-6.12) KERNEL_PACKAGE=6.12-arm64 GUEST_ARCH=arm64 ;;
	newest)	KERNEL_PACKAGE=linux-source KERNEL_FRAGMENTS=(base newest) KERNEL_SUITE=trixie-backports ;;
	debug)	KERNEL_PACKAGE=linux-source-6.12 KERNEL_FRAGMENTS=(base debug) ;;
	*)	die "no kernel is called '$KERNEL'; there are: ${ALL_KERNELS[*]} ${SMOKE_KERNELS[*]}" ;;
	esac
	# What a case may ask for with "# needs:".
	case $KERNEL in
	6.1)	KERNEL_FEATURES=(x86 stock orc kretprobes return-pool no-module-btf drivers) ;;
	6.12)	KERNEL_FEATURES=(x86 stock orc fprobe return-pool) ;;
	arm64)	KERNEL_FEATURES=(arm64 stock kretprobes return-pool no-module-btf) ;;
	rt)	KERNEL_FEATURES=(x86 stock orc fprobe return-pool preempt) ;;
	arm64-6.12) KERNEL_FEATURES=(arm64 stock kretprobes return-pool) ;;
	newest)	KERNEL_FEATURES=(x86 fprobe shadow-stack preempt kunit fault-injection signing-key) ;;
	debug)	KERNEL_FEATURES=(x86 fprobe return-pool preempt kunit fault-injection signing-key
				 kasan kmemleak lockdep) ;;
	esac
	KERNEL_DIR=$CACHE/kernel/$KERNEL-$(digest "$KERNEL_SUITE" \
		"$KERNEL_PACKAGE" "$(kernel_options)")

	case $GUEST_ARCH in
	amd64)	KBUILD_ARCH=x86 CROSS=x86_64-linux-gnu- ;;
	arm64)	KBUILD_ARCH=arm64 CROSS=aarch64-linux-gnu- ;;
	esac
}

# kernel_features NAME: print them, and leave the selection as it is.
kernel_features() (
	kernel_select "$1"
	echo "${KERNEL_FEATURES[*]}"
)

kernel_is_stock() {
	((${#KERNEL_FRAGMENTS[@]} == 0))
}

kernel_options() {
	local name

	for name in "${KERNEL_FRAGMENTS[@]}"; do
		grep '^CONFIG_' "$HARNESS/config/$name.config"
	done
}

# kbuild ARG...: run the selected kernel's build system.
kbuild() {
	make -C "$KERNEL_DIR/build" -j"$(nproc)" --no-print-directory \
		ARCH="$KBUILD_ARCH" CROSS_COMPILE="$CROSS" "$@"
}

kernel_unpack_stock() {
	local image headers common tools release

	image=$(dependency "$GUEST_ARCH" "linux-image-$KERNEL_PACKAGE" ^linux-image-)
	release=${image#linux-image-}
	headers=linux-headers-$release
	common=$(dependency "$GUEST_ARCH" "$headers" '^linux-headers-.*-common')
	tools=$(dependency "$GUEST_ARCH" "$headers" ^linux-kbuild-)

	mkdir -p usr/lib
	ln -s usr/lib lib
	unpack "$GUEST_ARCH" "$image" "$headers" "$common"
	unpack "$(dpkg --print-architecture)" "$tools"
	sed -i "s| /usr/src/| $PWD/usr/src/|" "usr/src/$headers/Makefile"
	depmod -b . "$release"
	ln -s "boot/vmlinuz-$release" vmlinuz
	ln -s "usr/src/$headers" build
}

# A package without a version stands for the latest.
kernel_unpack_source() {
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
	cached "$KERNEL_SOURCE" "fetching $KERNEL_PACKAGE" kernel_unpack_source
}

kernel_compile() {
	kernel_options >options
	make -C "$KERNEL_SOURCE" O="$PWD/build" ARCH="$KBUILD_ARCH" \
		CROSS_COMPILE="$CROSS" KCONFIG_ALLCONFIG="$PWD/options" allnoconfig
	# Kconfig silently drops an option whose dependencies are not met.
	if grep -vxFf build/.config options; then
		die "the options above did not reach the kernel's configuration"
	fi
	kbuild bzImage modules
	ln -s build/arch/x86/boot/bzImage vmlinuz
}

# Make the selected kernel ready to boot and to build modules for.
kernel_prepare() {
	need make gcc gcc-12 libc6-dev libelf1 kmod xz-utils
	[[ $GUEST_ARCH != arm64 ]] || need gcc-aarch64-linux-gnu
	# Debian's 6.1 headers give a module no BTF; the others run pahole.
	[[ $KERNEL == @(6.1|arm64) ]] || need pahole

	if kernel_is_stock; then
		cached "$KERNEL_DIR" "fetching the $KERNEL kernel" kernel_unpack_stock
		return
	fi
	need bc bison flex libelf-dev libssl-dev openssl perl python3 zlib1g-dev
	kernel_source
	cached "$KERNEL_DIR" "building the $KERNEL kernel, once (about 20 CPU-minutes)" \
		kernel_compile
}
