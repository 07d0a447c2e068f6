# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On a stock kernel, a system call's wrapper shows the call's own arguments, and a wrapper that is
# only an alias can be traced.
# needs: stock btf
# kernels: 6.12 newest
. "$(dirname "$0")/../harness/lib.sh"

sys=__x64_sys
[[ $HOSTTYPE == x86_64 ]] || sys=__arm64_sys

load_kftrace
echo -n 12345 >five
kftrace record -F -l ${sys}_getppid -l release_pages -l ${sys}_mmap -l ${sys}_mprotect \
	--if "${sys}_close:fd >= 70" --if "${sys}_openat:filename == \"five\"" \
	--out "${sys}_newfstatat:statbuf->st_size" -- \
	bash -c 'exec 70<five 71<five; [[ -s five ]]; exec 70<&- 71<&- 72<&-' 2>err || fail "$(<err)"
kftrace report >text
assert_eq "$(sed -nE "s/.*${sys}_close\(regs=0x\w+, fd=([0-9]+)\).*/\1/p" text | xargs)" '70 71 72'
assert_match "$(<text)" "${sys}_openat\(regs=0x\w+, dfd=-100, filename=\"five\", flags=0, mode="
assert_match "$(<text)" "${sys}_newfstatat\(.*filename=\"five\".* = 0, statbuf->st_size=5 "
# The sixth argument is the last, and anonymous memory has no file.
assert_match "$(<text)" "${sys}_mmap\(.*, prot=3, flags=(34|0x22), fd=(0xf+|-1), off=0\)"
# This one overrides a weak stub, which BTF may describe instead.
assert_match "$(<text)" "${sys}_mprotect\(regs=0x\w+, start=0x\w+, len=\w+, prot=1\)"
assert_match "$(<text)" '_sys_getppid\('
assert_no_match "$(<text)" 'release_pages\(arg1'
assert_match "$(kftrace list release_pages)" 'release_pages\(release_pages_arg arg, int nr\)'

if [[ $sys == __x64_sys ]]; then
	assert_match "$(<err)" '__x64_sys_getppid is another name of __do_sys_getppid'
	assert_match "$(kftrace why __x64_sys_getpid)" \
		'another name of __do_sys_getpid \[vmlinux\], which can be traced'
	kftrace start -l '__x64_sys_getp*id' -n __x64_sys_getppid
	assert_eq "$(cut -d ' ' -f 1 "$KFT/functions" | sort | xargs)" \
		'__do_sys_getpid __x64_sys_getpgid'
	# This also matches the padding before each wrapper, which has aliases too.
	kftrace start -l '*64_sys_getpid'
	assert_eq "$(cut -d ' ' -f 1 "$KFT/functions")" __do_sys_getpid
	kftrace start -l '*64_sys_*'
fi
