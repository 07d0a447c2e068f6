# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A name may be split across writes to the filter, and the last line needs no newline. The new rules
# take effect when the file is closed.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_a
exec 3>"$KFT/filter"
printf 'fx_b\nfx_' >&3
printf 'c' >&3
fx chain 1
assert_eq "$(calls)" fx_a 'while the file is open'

exec 3>&-
clear_trace
fx chain 1
assert_eq "$(calls)" 'fx_b fx_c'
