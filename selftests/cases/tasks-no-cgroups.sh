# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On a kernel without cgroups, the module and the command refuse a cgroup and name that cause.
# needs: no-cgroups
# extended: yes
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
assert_fails put tasks 'cgroup /'
assert_match "$(<"$KFT/error_log")" 'built without CONFIG_CGROUPS'
assert_exits 2 'built without CONFIG_CGROUPS' kftrace start -l vfs_read --cgroup /
