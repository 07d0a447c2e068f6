# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# Unpacks the compiler of any Debian suite into the cache. Its programs are patched to load that
# suite's libraries, so they run where they are, without root or a chroot.

# relocate ROOT FILE...: patches each FILE that is a dynamically linked program to use ROOT's
# libraries.
relocate() {
	local libraries=$1/usr/lib/x86_64-linux-gnu file

	for file in "${@:2}"; do
		patchelf --print-interpreter "$file" &>/dev/null || continue
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$file"
		# Set an RPATH, which, unlike a RUNPATH, also applies to the libraries' own
		# dependencies.
		patchelf --force-rpath --set-rpath "$libraries" "$file"
	done
}

# relocate_tree ROOT DIR...: relocates every program below these directories.
relocate_tree() {
	local files

	mapfile -t files < <(find "${@:2}" -type f -executable ! -name '*.so*')
	relocate "$1" "${files[@]}"
}

# toolchain_unpack TRIPLET PACKAGE...: unpacks a compiler for that target into the current
# directory.
toolchain_unpack() {
	local tool libexec

	unpack_root amd64 "${@:2}"
	rm -f usr/{lib,libexec}/gcc*/*/*/lto1 usr/bin/*lto-dump*
	relocate_tree "$PWD" usr/bin usr/lib*/gcc*
	# Link the suite's binutils beside cc1, or GCC would take the host's from the PATH.
	for libexec in usr/lib*/gcc*/"$1"/*/cc1; do
		for tool in as ld objcopy; do
			ln -sr "usr/bin/$1-$tool" "${libexec%/*}/$tool"
		done
	done
	mkdir path
	for tool in usr/bin/{"$1"-*,pahol[e]}; do
		ln -s "../$tool" path
	done
}

# toolchain_prepare SUITE ARCH [PACKAGE...]: fetches the suite's GCC for ARCH, and these packages.
# It sets TOOLCHAIN to their root and CROSS to the prefix of the tools. $TOOLCHAIN/path holds the
# tools that a kernel's build looks for on the PATH.
toolchain_prepare() {
	local GUEST_SUITE=${1%-backports} triplet=x86_64-linux-gnu packages=(gcc pahole "${@:3}")

	if [[ $2 == arm64 ]]; then
		triplet=aarch64-linux-gnu packages[0]=gcc-$triplet
	fi
	[[ $GUEST_SUITE != bullseye ]] || packages[1]=dwarves
	TOOLCHAIN=$CACHE/toolchain/$GUEST_SUITE-$2-$(digest "${packages[@]}")
	CROSS=$TOOLCHAIN/usr/bin/$triplet-
	[[ -e $TOOLCHAIN/.complete ]] || need patchelf
	cached "$TOOLCHAIN" "fetching the compiler of Debian $GUEST_SUITE for $2" \
		toolchain_unpack "$triplet" "${packages[@]}"
}
