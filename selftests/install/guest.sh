# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs as process 1 in a booted root that has kftrace installed under the prefix $1, and checks that
# the installation works.
. "$(dirname "$0")/../harness/lib.sh"

(($$ == 1)) || fail 'modules are loaded only in a guest'
# On exit, print the status. stty then waits for the console to drain, and the reset ends QEMU.
trap 'printf "\ninstall: status %d\n" $?; stty onlcr; echo b >/proc/sysrq-trigger' EXIT
export PATH=/usr/local/bin:/usr/sbin:/usr/bin
mount -t debugfs debugfs /sys/kernel/debug
mount -t tracefs tracefs "$TRACEFS"
mount -t tmpfs tmpfs /tmp
cd /tmp || exit

assert_eq "$(ls /root)" '' 'a checkout is in sight'
assert_eq "$(command -v kftrace)" "$1/bin/kftrace"

modprobe vpoll
[[ ! -e $KFT ]] || fail 'the module was loaded at boot'
kftrace record -F --graph -l :mod:vpoll -- vpoll-events
kftrace report | tee report
assert_eq "$(grep -c 'vpoll_ioctl(.*\(0x5e0[12]\|2406[56]\)' report)" 2 'ioctls'
assert_match "$(<report)" 'vpoll_poll\('

# shellcheck disable=SC2016 # for the inner shell
assert_eq "$(kftrace record -l :mod:vpoll --nvtx --user nobody -- \
	sh -c 'kftrace mark hello; grep -om 1 "/.*nvtx.*" /proc/$$/maps')" "$1/lib/kftrace/libkftrace-nvtx.so"
assert_match "$(kftrace report)" ': hello$'

modprobe kftrace
assert_eq "$(</sys/module/kftrace/version)" "$(kftrace --version | cut -d ' ' -f 2)"
assert_eq "$(kft_stat wrapping)" 1 'the stub comes with the module'
kftrace doctor
modprobe -r kftrace
assert_no_match "$(</proc/modules)" '^kftrace'

assert_match "$(man kftrace)" 'kftrace record \[OPTION'
test -s "$1/share/doc/kftrace/Documentation/install.md"
printf '#include <%s>\n' kftrace.h kftrace_marker.h | gcc-12 -fsyntax-only -Wall -Werror -xc -

# shellcheck disable=SC2016 # for the inner shell
assert_eq "$(bash -c '. /usr/share/bash-completion/bash_completion
	_completion_loader kftrace
	COMP_WORDS=(kftrace record -l vpoll_io) COMP_CWORD=3
	COMP_LINE=${COMP_WORDS[*]} COMP_POINT=${#COMP_LINE}
	_kftrace
	echo "${COMPREPLY[*]}"')" vpoll_ioctl completion
