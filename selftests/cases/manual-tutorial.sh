# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The tutorial's commands print what it shows.
# needs: gcc
# kernels: 6.1
. "$(dirname "$0")/../fixtures/manual.sh"

cp "$MODULES"/{kftrace,basket}.ko "$TOP/Documentation/example/fill" .
run_page "$TOP/Documentation/tutorial.md"
