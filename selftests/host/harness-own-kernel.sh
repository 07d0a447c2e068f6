# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The harness boots the kernel of a build directory with the host's own programs, and fetches
# nothing. It says why if a directory cannot be used.
# needs: source
# kernels: debug
# extended: yes
# timeout: 900
# shellcheck source-path=SCRIPTDIR/../harness
. "$TOP/selftests/harness/common.sh"
. "$HARNESS/apt.sh"
. "$HARNESS/kernel.sh"
. "$HARNESS/lib.sh"

kernel_select "$KERNEL"
kernel_prepare
cat >script.sh <<'END'
. /selftests/harness/lib.sh
load_kftrace filter=version_proc_show
cat /proc/version "$KFT/trace"
END

# Give the run an empty cache, in which anything that it fetched would show.
KFTRACE_CACHE=$PWD/cache CROSS_COMPILE=$CROSS PATH=$TOOLCHAIN/path:$PATH "$SELFTESTS/run" \
	-k "$KERNEL_DIR/build" --skip cli --skip fixtures --skip programs --exec script.sh >out
assert_match "$(<out)" "^Linux version $(<"$KERNEL_DIR/build/include/config/kernel.release") "
assert_match "$(<out)" 'cat-[0-9]+ .*: version_proc_show\('
assert_eq "$(cd cache && echo !(kvm))" 'kernel rootfs work' 'the cache'

mkdir empty
assert_exits 1 'empty. holds no built kernel' "$SELFTESTS/run" -k ./empty --demo
assert_exits 1 "no kernel is called '6.2'" "$SELFTESTS/run" -k 6.2 --demo

mkdir -p bare/{include/config,arch/x86/boot}
cp "$KERNEL_DIR"/build/{Module.symvers,modules.order,modules.builtin*} bare
cp "$KERNEL_DIR"/build/include/config/kernel.release bare/include/config
grep -v CONFIG_9P_FS "$KERNEL_DIR/build/.config" >bare/.config
export KFTRACE_CACHE=$PWD/cache
assert_exits 1 'bzImage does not exist' "$SELFTESTS/run" -k ./bare --demo
cp "$KERNEL_DIR/vmlinuz" bare/arch/x86/boot/bzImage
assert_exits 1 'to be a guest, .* needs: CONFIG_9P_FS$' "$SELFTESTS/run" -k ./bare --demo
