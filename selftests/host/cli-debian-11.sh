# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The CLI builds and works with Debian 11's GCC 10, glibc 2.31 and libbpf 0.3.
# kernels: none
# needs: debian-mirror
# extended: yes
# packages: patchelf xz-utils zstd clang dwz pahole
# timeout: 600
. "$(dirname "$0")/../harness/lib.sh"
. "$(dirname "$0")/../fixtures/cli_builds.sh"

# Ask for the libbpf that Debian 11 was released with, since not every mirror has its security
# update.
check_suite bullseye 0.3.0 libbpf{0,-dev}=1:0.3-2
