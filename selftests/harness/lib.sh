# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a case sources. Any command that fails ends the case, as a failure.
# The assertions serve host cases too; the loaders work only in a guest.

export KFT=/sys/kernel/debug/kftrace
export TRACEFS=/sys/kernel/tracing

if [[ $- != *i* ]]; then
	set -eEu
	trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
fi

# fail MESSAGE: end the case, naming the line of it that led here.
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

# assert_same FILE WANTED_FILE
assert_same() {
	diff -u "$2" "$1" >&2 || fail "${3:+$3: }$1 differs from $2"
}

# assert_fails COMMAND...: it runs, and exits with a failure.
assert_fails() {
	local status=0

	"$@" || status=$?
	((status > 0 && status < 126)) || fail "status $status, want a failure: $*"
}

# assert_exits STATUS REGEX COMMAND...: it exits so, says why, and prints no result.
# Leaves the files out and err.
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

# kernel_has FEATURE: in a guest, whether it would meet "# needs: FEATURE".
kernel_has() {
	[[ " $FEATURES " == *" $1 "* ]]
}

# kft_stat KEY: a value from kftrace's stats file.
kft_stat() {
	awk -v key="$1" '$1 == key { print $2; found = 1 } END { exit !found }' \
		"$KFT/stats"
}

# load_fixture NAME [PARAMETER...]
load_fixture() {
	# Host cases share this file, and nothing may reach the host's kernel.
	[[ $MODULES == /modules ]] || fail "modules are loaded only in a guest" || return
	insmod "$MODULES/$1.ko" "${@:2}"
}

# shellcheck disable=SC2120 # parameters are optional
load_kftrace() {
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

# The tutorial's driver. The device is /dev/basket.
load_basket() {
	load_fixture basket
}

# Needs "# devices: nvme". The disk is /dev/nvme0n1, of 64 MiB.
load_nvme() {
	modprobe nvme
	wait_until 60 test -b /dev/nvme0n1
}

# Needs "# devices: virtio-gpu". With no console on it, only the workload draws.
load_virtio_gpu() {
	modprobe drm_kms_helper fbdev_emulation=0
	modprobe virtio_gpu
	wait_until 60 test -c /dev/dri/card0
}

# Needs "# devices: e1000e". eth0 is 192.0.2.1, and reaches eth1 as 192.0.2.2. That
# one is in a namespace of its own, or the kernel would take a short cut.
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
