# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# NVIDIA's unified memory driver, on our stand-in for nvidia.ko.

DRIVER_INPUTS+=("$SELFTESTS"/drivers/nvidia-standin/*)

uvm_imports() {
	local name answer

	grep -rohE 'nvUvmInterface\w+' src/nvidia-uvm | sort -u |
		while read -r name; do
			case ${name#nvUvmInterface} in
			SessionCreate | SessionDestroy | RegisterUvmCallbacks)
				answer=succeed ;;
			*)
				answer=refuse ;;
			esac
			echo "u32 $name(void) __alias($answer);"
			echo "EXPORT_SYMBOL($name);"
		done
}

driver_build() {
	local headers=("$KERNEL_DIR"/usr/src/linux-headers-*-common)

	unpack amd64 nvidia-open-kernel-dkms
	mv usr/src/nvidia-* src

	cp -r "$SELFTESTS/drivers/nvidia-standin" standin
	uvm_imports >standin/imports.h
	kbuild M="$PWD/standin" KCFLAGS=-g modules

	# nvidia-uvm needs the configure tests of nvidia.ko, but not its code.
	sed -i -E '/^(obj-m|always)/d' src/nvidia/nvidia.Kbuild
	make -C src -j"$(nproc)" modules NV_KERNEL_MODULES='nvidia nvidia-uvm' \
		SYSSRC="${headers[0]}" SYSOUT="$(realpath "$KERNEL_DIR/build")" \
		KBUILD_EXTRA_SYMBOLS="$PWD/standin/Module.symvers" KCFLAGS=-g
	ln standin/nvidia_standin.ko src/nvidia-uvm.ko .
}
