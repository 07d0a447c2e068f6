# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The library that every case sources. Any command that fails ends the case, as a failure. Host
# cases can use the assertions, but the load_* functions work only in a guest.

export KFT=/sys/kernel/debug/kftrace
export TRACEFS=/sys/kernel/tracing

if [[ $- != *i* ]]; then
	set -eEu
	trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
fi

# fail MESSAGE: ends the case as a failure, and prints the number of the line that failed.
fail() {
	local frame=1

	while [[ ${BASH_SOURCE[frame]:-} == "${BASH_SOURCE[0]}" ]]; do
		frame=$((frame + 1))
	done
	echo "${0##*/}:${BASH_LINENO[frame - 1]}: $*" >&2
	[[ $- != *i* ]] || return 1
	exit 1
}

# Each assertion takes what was found, what is wanted, and an optional label.
assert_eq() {
	[[ $1 == "$2" ]] || fail "${3:+$3: }got '$1', want '$2'"
}

assert_ne() {
	[[ $1 != "$2" ]] || fail "${3:+$3: }got '$1', want anything else"
}

assert_ge() {
	[ "$1" -ge "$2" ] || fail "${3:+$3: }got '$1', want at least $2"
}

assert_le() {
	[ "$1" -le "$2" ] || fail "${3:+$3: }got '$1', want at most $2"
}

# assert_match TEXT REGEX: some line of TEXT matches the extended REGEX.
assert_match() {
	grep -aqEe "$2" <<<"$1" ||
		fail "${3:+$3: }no line matches '$2' in:"$'\n'"$(head -n 30 <<<"$1")"
}

assert_no_match() {
	local found status=0

	found=$(grep -aEm 10 -e "$2" <<<"$1") || status=$?
	((status == 1)) || fail "${3:+$3: }no line should match '$2':"$'\n'"$found"
}

# assert_same FILE WANTED_FILE [LABEL]: the two files are equal.
assert_same() {
	diff -u "$2" "$1" >&2 || fail "${3:+$3: }$1 differs from $2"
}

# assert_fails COMMAND...: the command exits with a failure. It does not count if the command was
# not found or was killed by a signal.
assert_fails() {
	local status=0

	"$@" || status=$?
	((status > 0 && status < 126)) || fail "status $status, want a failure: $*"
}

# assert_exits STATUS REGEX COMMAND...: the command exits with STATUS, prints a line that matches
# REGEX on standard error, and prints nothing on standard output. The two streams are left in the
# files out and err.
assert_exits() {
	local status=0

	"${@:3}" >out 2>err || status=$?
	assert_eq "$status" "$1" "${*:3}"
	assert_match "$(<err)" "$2" "${*:3}"
	assert_eq "$(<out)" '' "the output of ${*:3}"
}

# wait_until SECONDS COMMAND...: repeat COMMAND until it succeeds.
wait_until() {
	local deadline=$((SECONDS + $1))

	until "${@:2}"; do
		((SECONDS <= deadline)) || fail "still false after $1 s: ${*:2}"
		sleep 0.1
	done
}

# kernel_has FEATURE: whether this guest meets "# needs: FEATURE".
kernel_has() {
	[[ " $FEATURES " == *" $1 "* ]]
}

# kft_stat KEY: prints that value from kftrace's stats file.
kft_stat() {
	awk -v key="$1" '$1 == key { print $2; found = 1 } END { exit !found }' \
		"$KFT/stats"
}

# load_fixture NAME [PARAMETER...]: loads $MODULES/NAME.ko.
load_fixture() {
	# Host cases source this file too, and they must never load a module into the host's kernel.
	[[ $MODULES == /modules ]] || fail "modules are loaded only in a guest" || return
	insmod "$MODULES/$1.ko" "${@:2}"
}

# Loads kftrace together with its stub. The stub may be loaded already.
# shellcheck disable=SC2120 # parameters are optional
load_kftrace() {
	[[ -d /sys/module/kftrace_stub ]] || load_fixture kftrace_stub
	load_fixture kftrace "$@"
}

# Needs "# drivers: vpoll". The device is /dev/vpoll.
load_vpoll() {
	load_fixture vpoll
}

# Needs "# drivers: uvm". The device is /dev/nvidia-uvm.
# shellcheck disable=SC2120 # parameters are optional
load_uvm() {
	[[ -d /sys/module/nvidia_standin ]] || load_fixture nvidia_standin
	load_fixture nvidia-uvm "$@"
	rm -f /dev/nvidia-uvm
	mknod /dev/nvidia-uvm c "$(awk '$2 == "nvidia-uvm" { print $1 }' /proc/devices)" 0
}

# Loads the tutorial's driver. The device is /dev/basket.
load_basket() {
	load_fixture basket
}

# Needs "# devices: nvme". The disk is /dev/nvme0n1, of 64 MiB.
load_nvme() {
	modprobe nvme
	wait_until 60 test -b /dev/nvme0n1
}

# nvme_disk SERIAL: waits for a disk and prints its device. "# devices: nvme-slow" has the serial
# "slow", and the others "kftrace".
nvme_disk() {
	local disk

	wait_until 60 eval "disk=\$(grep -ls '^$1 ' /sys/block/nvme*/device/serial | cut -d/ -f4); test -b /dev/\$disk"
	echo "/dev/$disk"
}

# Needs "# drivers: fio". Puts fio on the PATH.
install_fio() {
	mkdir -p "$SCRATCH/bin"
	printf '%s\n' '#!/bin/sh' 'LD_LIBRARY_PATH=/drivers/fio exec /drivers/fio/fio "$@"' \
		>"$SCRATCH/bin/fio"
	chmod +x "$SCRATCH/bin/fio"
	PATH=$SCRATCH/bin:$PATH
}

# Needs "# devices: virtio-gpu". The framebuffer console is turned off, so that only the case's own
# workload uses the device.
load_virtio_gpu() {
	modprobe drm_kms_helper fbdev_emulation=0
	modprobe virtio_gpu
	wait_until 60 test -c /dev/dri/card0
}

# Needs "# devices: e1000e". eth0 gets the address 192.0.2.1, and eth1 gets 192.0.2.2. eth1 is put
# in a network namespace of its own, or packets would go over loopback and never cross the cards.
load_e1000e() {
	local peer

	modprobe e1000e
	unshare --net sleep infinity &
	peer=$!
	wait_until 20 eval "[[ ! /proc/$peer/ns/net -ef /proc/self/ns/net ]]"
	ip link set eth1 netns "$peer"
	nsenter --net="/proc/$peer/ns/net" sh -ec \
		'ip address add 192.0.2.2/24 dev eth1; ip link set eth1 up'
	ip address add 192.0.2.1/24 dev eth0
	ip link set eth0 up
	wait_until 60 ping -q -c 1 -W 1 192.0.2.2 >/dev/null
}
