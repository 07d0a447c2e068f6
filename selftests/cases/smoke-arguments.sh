# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An entry event shows all 64 bits of every argument register.
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_args
fx args 0xfeedface12345678
want='0xfeedface12345678, 0x0, 0xffffffffffffffff, 0x8000000000000000, 0x123456789abcdef, 0x6'
[[ $HOSTTYPE != aarch64 ]] || want+=', 0x7, 0x8'
assert_match "$(events)" ": fx_args\($want\) <-fx_do_args$"
assert_eq "$(kft_stat events)" 1
