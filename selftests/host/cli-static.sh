# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The statically linked command works, and loads no shared library, either at its start or later.
# kernels: none
# needs: debian-mirror
# packages: libbz2-dev xz-utils
. "$(dirname "$0")/../harness/lib.sh"
. "$(dirname "$0")/../fixtures/cli_builds.sh"

# The linker warns about each glibc function that would load a library at run time, so make warnings
# fatal.
flock "$HOST_BUILD.lock" make -s -C "$TOP/userspace" O="$HOST_BUILD" LDLIBS=-Wl,--fatal-warnings static
cp "$HOST_BUILD/kftrace-static" .
headers=$(readelf -lW kftrace-static)
assert_match "$headers" '^ +LOAD '
assert_no_match "$headers" '^ +(INTERP|DYNAMIC) '
assert_reads_alike ./kftrace-static
DEBUGINFOD_URLS=file://$PWD assert_exits 2 'a static kftrace cannot' ./kftrace-static list --debuginfod

# It finds users without NSS. The missing header ends each run before anything is recorded.
record=(./kftrace-static record -l vfs_read --header missing.h --user)
assert_exits 1 missing.h "${record[@]}" nobody true
assert_exits 1 missing.h "${record[@]}" "$(id -u nobody)" true
assert_exits 2 'there is no such user' "${record[@]}" no-such-user true
