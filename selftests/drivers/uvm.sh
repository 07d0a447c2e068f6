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

# Print the configure tests that define no macro which nvidia-uvm or a shared header uses.
uvm_unused_tests() {
	grep -rohE '\bNV_\w+' src/nvidia-uvm src/common/inc | grep -v '_H_PRESENT$' |
		awk -F '[^A-Za-z0-9_]+' '
			NR == FNR { used[$0]; next }
			/^ +[A-Za-z0-9_]+\)$/ { test = $2; unused[test] }
			{ for (i = 1; i <= NF; i++) if ($i in used) delete unused[test] }
			END { for (test in unused) print test }' - src/conftest.sh
}

driver_build() {
	local headers=("$KERNEL_DIR"/usr/src/linux-headers-*-common) suite

	case $KERNEL in
	6.1)	suite=bookworm ;;	# 535
	6.12)	suite=trixie ;;		# 550
	*)	die "nvidia-uvm is built for the guests 6.1 and 6.12, not for $KERNEL" ;;
	esac
	GUEST_SUITE=$suite unpack amd64 nvidia-open-kernel-dkms
	mv usr/src/nvidia-* src

	cp -r "$SELFTESTS/drivers/nvidia-standin" standin
	uvm_imports >standin/imports.h
	kbuild M="$PWD/standin" KCFLAGS=-g modules

	# nvidia-uvm needs some of the configure tests of nvidia.ko, but not its code.
	sed -i -E -e '/^(obj-m|always)/d' \
		-e "/_TESTS \+= ($(uvm_unused_tests | paste -sd '|'))$/d" src/nvidia/nvidia.Kbuild
	kbuild M="$PWD/src" KCFLAGS=-g KBUILD_EXTRA_SYMBOLS="$PWD/standin/Module.symvers" \
		NV_KERNEL_MODULES='nvidia nvidia-uvm' NV_SPECTRE_V2=0 \
		NV_KERNEL_SOURCES="${headers[0]}" \
		NV_KERNEL_OUTPUT="$(realpath "$KERNEL_DIR/build")" modules
	ln standin/nvidia_standin.ko src/nvidia-uvm.ko .
}
