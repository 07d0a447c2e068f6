# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The CLI builds and works with Debian 13's GCC 14, Capstone 5 and libbpf 1.5.
# kernels: none
# needs: debian-mirror
# extended: yes
# packages: patchelf xz-utils zstd clang dwz pahole
# timeout: 600
. "$(dirname "$0")/../harness/lib.sh"
. "$(dirname "$0")/../fixtures/cli_builds.sh"

check_suite trixie 1.5
