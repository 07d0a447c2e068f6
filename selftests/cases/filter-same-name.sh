# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A plain name in the filter selects every function of that name. Adding a module's name selects
# only the one in that module.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

load_kftrace
load_fixture modload_one
load_fixture modload_two
put filter modload_same_name
assert_eq "$(lines functions)" 'modload_same_name [modload_one],modload_same_name [modload_two]'

put filter 'modload_same_name [modload_two]'
assert_eq "$(lines functions)" 'modload_same_name [modload_two]'
rmmod modload_one modload_two
load_fixture modload_one
load_fixture modload_two
assert_eq "$(calls)" modload_same_name
assert_match "$(events)" ' <-two_work$'
