# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# The guest kernels. Each is a directory in the cache that holds "vmlinuz",
# "build" (what kbuild's -C takes) and, if it has modules, "lib/modules".

. "$HARNESS/toolchain.sh"
. "$HARNESS/kernel-debian.sh"
. "$HARNESS/kernel-own.sh"
. "$HARNESS/kunit.sh"
. "$HARNESS/features.sh"

# "make test" takes the first list, "make test-extended" the second, "make test-all" the third.
QUICK_KERNELS=(newest 6.12)
TEST_KERNELS=(6.1 "${QUICK_KERNELS[@]}")
ALL_KERNELS=("${TEST_KERNELS[@]}" 5.10 arm64 arm64-newest debug small)
# These kernels are not in "make test-all". Only the smoke cases are run on them.
SMOKE_KERNELS=(rt arm64-6.12 arm64-5.10 sid)

# kernel_select NAME: sets KERNEL, KERNEL_DIR and the other variables that describe a kernel.
# KERNEL_KIND is one of:
#
#	stock	Debian's binary; KERNEL_PACKAGE is the suffix of its metapackages
#	source	built here from KERNEL_PACKAGE, with KERNEL_FRAGMENTS from config/
#	own	the user's own kernel
kernel_select() {
	KERNEL=$1 KERNEL_KIND=stock GUEST_ARCH=amd64 KERNEL_SUITE=$GUEST_SUITE
	KERNEL_FRAGMENTS=() KERNEL_SHARES=() KERNEL_LLVM=''
	case $KERNEL in
	5.10)		KERNEL_PACKAGE=amd64 KERNEL_SUITE=bullseye ;;
	6.1)		KERNEL_PACKAGE=amd64 ;;
	6.12)		KERNEL_PACKAGE=6.12-amd64 ;;
	rt)		KERNEL_PACKAGE=6.12-rt-amd64 ;;
	newest)		KERNEL_PACKAGE=amd64 KERNEL_SUITE=trixie-backports ;;
	sid)		KERNEL_PACKAGE=amd64 KERNEL_SUITE=sid ;;
	arm64-5.10)	KERNEL_PACKAGE=arm64 KERNEL_SUITE=bullseye ;;
	arm64)		KERNEL_PACKAGE=arm64 ;;
	arm64-6.12)	KERNEL_PACKAGE=6.12-arm64 ;;
	arm64-newest)	KERNEL_PACKAGE=arm64 KERNEL_SUITE=trixie-backports ;;
	debug)		KERNEL_PACKAGE=linux-source-6.12 KERNEL_FRAGMENTS=(base debug) ;;
	small)		KERNEL_PACKAGE=linux-source KERNEL_SUITE=trixie-backports
			KERNEL_FRAGMENTS=(base small) ;;
	host | build)	own_select; return ;;
	*)		die "no kernel is called '$KERNEL'; name a kernel build directory, 'host'," \
			    "or one of: ${ALL_KERNELS[*]} ${SMOKE_KERNELS[*]}" ;;
	esac
	[[ $KERNEL != arm64* ]] || GUEST_ARCH=arm64
	((${#KERNEL_FRAGMENTS[@]} == 0)) || KERNEL_KIND=source
	KERNEL_DIR=$CACHE/kernel/$KERNEL-$(digest "$KERNEL_SUITE" "$KERNEL_PACKAGE" "$(kernel_options)")
}

# kernel_config REGEX: whether a line of the configuration matches, after "CONFIG_".
kernel_config() {
	grep -qxE "CONFIG_($1)" "$KERNEL_DIR/build/.config"
}

# with_compiler COMMAND...: runs it with the variables that make kbuild use the selected kernel's
# compiler.
with_compiler() {
	local variables=("ARCH=${GUEST_ARCH/amd64/x86}" "CROSS_COMPILE=$CROSS")

	[[ -z $TOOLCHAIN ]] || variables+=("PATH=$TOOLCHAIN/path:$PATH")
	[[ -z $KERNEL_LLVM ]] || variables+=("LLVM=$KERNEL_LLVM")
	env "${variables[@]}" "$@"
}

# kbuild ARG...: run the selected kernel's build system.
kbuild() {
	with_compiler make -C "$KERNEL_DIR/build" -j"$(nproc)" --no-print-directory "$@"
}

# Fetches the selected kernel with its compiler and its configuration, but does not build it.
kernel_fetch() {
	need make kmod xz-utils
	"${KERNEL_KIND}_fetch"
}

# Make the selected kernel ready to boot and to build modules for.
kernel_prepare() {
	kernel_fetch
	[[ $KERNEL_KIND != source ]] || source_build
}
