# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A plain name matches every function of that name, and a module narrows it to
# one.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
load_fixture tenant_one
load_fixture tenant_two
put filter tenant_twin
assert_eq "$(lines functions)" 'tenant_twin [tenant_one],tenant_twin [tenant_two]'

put filter 'tenant_twin [tenant_two]'
assert_eq "$(lines functions)" 'tenant_twin [tenant_two]'
rmmod tenant_one tenant_two
load_fixture tenant_one
load_fixture tenant_two
assert_eq "$(calls)" tenant_twin
assert_match "$(events)" ' <-two_work$'
