# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The static CLI loads no shared library, at its start or later, and works.
# kernels: none
# needs: debian-mirror
# packages: libbz2-dev xz-utils
. "$(dirname "$0")/../harness/lib.sh"
. "$(dirname "$0")/../fixtures/cli_builds.sh"

# The linker warns of each function of glibc that would load a library.
flock "$HOST_BUILD.lock" make -s -C "$TOP/userspace" O="$HOST_BUILD" LDLIBS=-Wl,--fatal-warnings static
cp "$HOST_BUILD/kftrace-static" .
headers=$(readelf -lW kftrace-static)
assert_match "$headers" '^ +LOAD '
assert_no_match "$headers" '^ +(INTERP|DYNAMIC) '
assert_reads_alike ./kftrace-static
