# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds the QEMU command line for the selected kernel.

. "$HARNESS/machine.sh"

ICOUNT=false
QEMU_BARE=(-nodefaults -no-user-config -display none -no-reboot)

# Tries a boot under KVM. Under some nested hypervisors, /dev/kvm opens but cannot run a guest. KVM
# works if the kernel gets far enough to complain that it has no root file system.
kvm_probe() {
	timeout -s KILL 8 qemu-system-x86_64 "${QEMU_BARE[@]}" -accel kvm \
		-cpu host -smp 2 -m 512 -serial file:console \
		-kernel "$KERNEL_DIR/vmlinuz" -append 'console=ttyS0 panic=-1' || true
}

# Installs QEMU. Sets ACCEL to kvm or tcg, and SHARES to the host's directories that a guest reads.
qemu_prepare() {
	local probe

	ACCEL=tcg SHARES=("$TOP" "$CACHE" "${KERNEL_SHARES[@]}")
	if [[ $GUEST_ARCH == arm64 ]]; then
		need qemu-system-arm
		return
	fi
	need qemu-system-x86
	if [[ ! -w /dev/kvm || ${KFTRACE_KVM:-} == 0 ]] || $ICOUNT; then
		return
	fi
	probe=$CACHE/kvm/$(</proc/sys/kernel/random/boot_id)
	cached "$probe" "trying KVM" kvm_probe
	if grep -qs 'Unable to mount root' "$probe/console"; then
		ACCEL=kvm
	fi
}

# Prints a kernel argument that gives the rate of the TSC. An emulated CPU reads the host's TSC. If
# the guest calibrates that on a busy host, its clock can be wrong by a factor of ten. The host's
# BogoMIPS figure is twice the rate in MHz.
tsc_argument() {
	awk '$1 == "bogomips" { printf " tsc_early_khz=%d", $3 * 500; exit }' /proc/cpuinfo
}

qemu_share() {
	QEMU+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:-}")
}

# qemu_command DIR KERNEL_ARGUMENTS [CASE]: sets the array QEMU to a command that boots
# DIR/initramfs on the case's hardware. The console is on standard input and output, and the guest
# can write to DIR.
qemu_command() {
	local append="panic=-1 printk.devkmsg=on log_buf_len=1M $2" i ICOUNT=$ICOUNT

	[[ $ACCEL != tcg || $(header "${3:-/dev/null}" boot) != icount ]] || ICOUNT=true
	# QEMU is killed when this script ends, however that happens.
	QEMU=(setpriv --pdeathsig KILL)
	case $GUEST_ARCH-$ACCEL in
	amd64-kvm)
		QEMU+=(qemu-system-x86_64 -accel kvm -cpu host)
		append="console=ttyS0 $append"
		;;
	amd64-tcg)
		# Emulate all CPUs in one thread. With a thread for each, an x86 guest that patches
		# its own code, as ftrace does, hits breakpoints that it has already removed.
		QEMU+=(qemu-system-x86_64 -accel "tcg,thread=single"
		       -cpu "qemu64,+smep,+smap,+popcnt,+rdtscp,+rdrand")
		append="console=ttyS0 tsc=reliable no_timer_check $append"
		$ICOUNT || append+=$(tsc_argument)
		;;
	arm64-tcg)
		QEMU+=(qemu-system-aarch64 -accel tcg -machine "virt,gic-version=3"
		       -cpu "max,pauth-impdef=on,sve=off")
		append="console=ttyAMA0 $append"
		;;
	esac
	# QEMU's default machine routes PCI interrupts with a loop in its ACPI tables, which times
	# out under KASAN.
	[[ $GUEST_ARCH != amd64 ]] || QEMU+=(-machine q35)
	! $ICOUNT || QEMU+=(-icount "shift=0,sleep=off")
	machine_arguments "$1" "${3:-}"
	QEMU+=("${QEMU_BARE[@]}" -chardev "stdio,id=console,signal=off" -serial chardev:console
	       -kernel "$KERNEL_DIR/vmlinuz" -initrd "$1/initramfs" -append "$append")
	qemu_share results "$1"
	for i in "${!SHARES[@]}"; do
		qemu_share "share$i" "${SHARES[i]}" ,readonly=on
	done
}
