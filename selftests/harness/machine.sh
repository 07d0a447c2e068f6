# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Gives QEMU the hardware that a case's header asks for: CPUs, NUMA nodes and devices.

# machine_device DIR NAME: adds a device, whose backing files go into DIR. Any NAME that is not
# listed here is passed to QEMU's -device.
machine_device() {
	case $2 in
	nvme | nvme-large)
		rm -f "$1/nvme.img"
		truncate -s 64M "$1/nvme.img"
		[[ $2 == nvme ]] || truncate -s 1G "$1/nvme.img"
		QEMU+=(-drive "if=none,id=nvme,format=raw,file=${1//,/,,}/nvme.img"
		       -device "nvme,drive=nvme,serial=kftrace")
		;;
	nvme-slow)
		# A second controller, which completes 10 requests a second.
		rm -f "$1/nvme-slow.img"
		truncate -s 32M "$1/nvme-slow.img"
		QEMU+=(-drive "if=none,id=slow,format=raw,throttling.iops-total=10,file=${1//,/,,}/nvme-slow.img"
		       -device "nvme,drive=slow,serial=slow")
		;;
	nvme-bad-sector)
		# QEMU's blkdebug fails each read of one sector, which the guest sees as a medium error.
		local rule=file.inject-error.0

		rm -f "$1/nvme.img"
		truncate -s 1G "$1/nvme.img"
		rule=$rule.event=read_aio,$rule.iotype=read,$rule.sector=1600000
		rule=file.driver=blkdebug,$rule,file.image.filename=${1//,/,,}/nvme.img
		QEMU+=(-drive "if=none,id=nvme,format=raw,$rule"
		       -device "nvme,drive=nvme,serial=kftrace")
		;;
	e1000e)
		# The two cards are plugged into one hub, and reach nothing but each other.
		QEMU+=(-netdev "hubport,id=left,hubid=0" -device "e1000e,netdev=left,romfile="
		       -netdev "hubport,id=right,hubid=0" -device "e1000e,netdev=right,romfile=")
		;;
	uefi)
		need ovmf
		QEMU+=(-bios /usr/share/ovmf/OVMF.fd)
		;;
	virtio-gpu)
		QEMU+=(-device virtio-gpu-pci)
		;;
	*)
		QEMU+=(-device "$2")
		;;
	esac
}

# machine_waker DIR: if a guest's wake-up alarm rings before the guest has suspended, it sleeps for
# ever. So a background loop tells QEMU to wake it every few seconds. The loop ends when QEMU does.
machine_waker() {
	rm -f "$1"/monitor.{in,out}
	mkfifo "$1/monitor.in"
	ln -s /dev/null "$1/monitor.out"
	QEMU+=(-chardev "pipe,id=monitor,path=${1//,/,,}/monitor" -mon monitor)
	(while echo system_wakeup; do sleep 4; done >"$1/monitor.in" &) &>/dev/null
}

# machine_arguments DIR [CASE]: appends the arguments for the case's hardware to the array QEMU.
machine_arguments() {
	local file=${2:-/dev/null} memory=${KFTRACE_MEMORY:-1024} cpus nodes node each device

	cpus=$(header "$file" cpus) nodes=$(header "$file" nodes)
	: "${cpus:=2}" "${nodes:=1}"
	! $ICOUNT || cpus=1 nodes=1
	if [[ $cpus,$nodes != [1-9]*([0-9]),[1-9]*([0-9]) ]] || ((cpus % nodes)); then
		die "$(case_name "$file"): cannot share '$cpus' CPUs among '$nodes' nodes"
	fi

	if ((nodes == 1)); then
		QEMU+=(-smp "$cpus" -m "$memory")
	else
		each=$((cpus / nodes)) memory=$((memory / nodes))
		QEMU+=(-smp "$cpus,sockets=$nodes,cores=$each" -m $((nodes * memory)))
		for ((node = 0; node < nodes; node++)); do
			QEMU+=(-object "memory-backend-ram,id=node$node,size=${memory}M"
			       -numa "node,memdev=node$node,cpus=$((node * each))-$((node * each + each - 1))")
		done
	fi
	[[ $(header "$file" boot) != sleeps ]] || machine_waker "$1"
	for device in $(header "$file" devices); do
		machine_device "$1" "$device"
	done
}
