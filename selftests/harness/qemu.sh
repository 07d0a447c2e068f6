# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The QEMU command line for the selected kernel.

. "$HARNESS/machine.sh"

ICOUNT=false
QEMU_BARE=(-nodefaults -no-user-config -display none -no-reboot)

# /dev/kvm can open and still not run a guest, as under some nested
# hypervisors. A kernel that gets as far as missing its root proves it.
kvm_probe() {
	timeout -s KILL 8 qemu-system-x86_64 "${QEMU_BARE[@]}" -accel kvm \
		-cpu host -smp 2 -m 512 -serial file:console \
		-kernel "$KERNEL_DIR/vmlinuz" -append 'console=ttyS0 panic=-1' || true
}

# Install the emulator. Set ACCEL, and SHARES to the host's directories that a guest reads.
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

# An emulated CPU has the host's counter. A guest that measures it on a busy host
# can be wrong tenfold, and its clock with it. BogoMIPS is twice that rate.
tsc_argument() {
	awk '$1 == "bogomips" { printf " tsc_early_khz=%d", $3 * 500; exit }' /proc/cpuinfo
}

qemu_share() {
	QEMU+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:-}")
}

# qemu_command DIR KERNEL_ARGUMENTS [CASE]: set QEMU to boot DIR/initramfs on CASE's
# hardware, with the console on standard input and output and DIR writable from the guest.
qemu_command() {
	local append="panic=-1 printk.devkmsg=on log_buf_len=1M $2" i

	# The emulator must not outlive us, however we end.
	QEMU=(setpriv --pdeathsig KILL)
	case $GUEST_ARCH-$ACCEL in
	amd64-kvm)
		QEMU+=(qemu-system-x86_64 -accel kvm -cpu host)
		append="console=ttyS0 $append"
		;;
	amd64-tcg)
		# With a thread for each CPU, an x86 guest that patches its own
		# code, as ftrace does, hits breakpoints that are no longer there.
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
	# The default machine routes PCI interrupts by a loop in ACPI, which times out under KASAN.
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
