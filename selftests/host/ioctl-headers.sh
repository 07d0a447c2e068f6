# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The compiler finds the ioctl commands of a header, and none of its other constants. A header that
# cannot be used is refused with the cause.
# kernels: none
. "$(dirname "$0")/../harness/lib.sh"

system=$(kftrace ioctls)
for line in '0xc06864a2 DRM_IOCTL_MODE_SETCRTC' '0xc0106441 DRM_IOCTL_VIRTGPU_MAP virtio_gpu' \
	'0x00005401 TCGETS' '0x00004c00 LOOP_SET_FD' '0x0000ae80 KVM_RUN'; do
	assert_match "$system" "^$line\$"
done

mkdir 'other files'
echo 'struct toy_job { long from, to; };' >'other files/toy_job.h'
printf '\xef\xbb\xbf' >toy.h
sed 's/$/\r/' <<'END' | head -c -2 >>toy.h
#include <toy_job.h>
#define TOY_IOC_MAGIC		't'
#define TOY_RUN			_IOWR(TOY_IOC_MAGIC, 1 + 1, struct toy_job)
#define TOY_OLD_RUN		TOY_RUN
#define TOY_LAST		_IOC_NR(TOY_RUN)
#define TOY_BROKEN		_IOR(TOY_IOC_MAGIC, 3, struct missing)
#define TOY_IOCTL_BASE(n)	n
#define TOY_STOP		TOY_IOCTL_BASE(5)
#define TOY_MAX_PER_IOCTL	5
#define TOY_FAST		5
#define TOY_IOCTL_NAME		"toy"
#if 0
#define TOY_IOCTL_GONE		6
#endif
#define TOY_IOCTL_RESET		7
#define TOY_INITIALIZE		0x30000001
END
want='0x00000005 TOY_STOP
0x00000007 TOY_IOCTL_RESET
0x30000001 TOY_INITIALIZE
0xc0107402 TOY_RUN'
kftrace ioctls --header toy.h -I 'other files' >list
assert_eq "$(<list)" "$want"
assert_eq "$(CC=none kftrace ioctls --header list:mod:my-toy)" "${want//$'\n'/$' my_toy\n'} my_toy"

assert_exits 1 'toy_job.h: No such file' kftrace ioctls --header toy.h
assert_exits 1 'needs a C compiler' env CC=no-such-compiler kftrace ioctls --header toy.h
assert_exits 1 'no macro that looks like' kftrace ioctls --header 'other files/toy_job.h'
assert_exits 1 'missing.h: No such file' kftrace report --header missing.h
assert_exits 1 "expected a module's name" kftrace ioctls --header list:mod:
echo '8 TOY_A TOY_B TOY_C' >>list
assert_exits 1 'line 5 of the list' kftrace ioctls --header list
