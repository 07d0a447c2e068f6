# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Against a kernel that lacks something, the build's first error names it.
# needs: orc
# kernels: 6.1
# shellcheck source-path=SCRIPTDIR/../harness
. "$TOP/selftests/harness/common.sh"
. "$HARNESS/apt.sh"
. "$HARNESS/kernel.sh"
. "$HARNESS/lib.sh"

kernel_select "$KERNEL"
kernel_prepare
cp -r "$TOP"/{Kbuild,kmod,uapi} .

# refused WORDS LINE...: with these lines after the kernel's own configuration,
# and the headers in ./first before its own.
refused() {
	printf '%s\n' "${@:2}" >change.h
	! kbuild -s M="$PWD" NOSTDINC_FLAGS="-nostdinc -I$PWD/first" KCPPFLAGS="-include $PWD/change.h" \
		kmod/main.o 2>errors || fail "built without $1"
	assert_match "$(grep -m 1 error errors)" "kftrace needs .*$1"
}

for option in DYNAMIC_FTRACE DEBUG_FS KALLSYMS SYSFS UNWINDER_ORC; do
	refused "CONFIG_$option" "#undef CONFIG_$option"
done
refused WITH_REGS '#undef CONFIG_DYNAMIC_FTRACE_WITH_'{ARGS,REGS}
refused 'x86-64 or little-endian arm64' '#undef CONFIG_X86_64'

mkdir -p first/linux
printf '%s\n' '#include_next <linux/version.h>' '#undef LINUX_VERSION_CODE' \
	'#define LINUX_VERSION_CODE KERNEL_VERSION(5, 9, 16)' >first/linux/version.h
refused '5\.10 or later'
