# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The README's commands print what it shows.
# needs: vpoll
# drivers: vpoll
. "$(dirname "$0")/../fixtures/manual.sh"

load_vpoll
cp "$MODULES"/{kftrace,vpoll}.ko .
run_page "$TOP/README.md"
kftrace doctor
