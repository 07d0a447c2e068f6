# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A plain name in the filter also selects the compiler's clones of that function, which are shown
# under their own names. It does not select another function whose name starts the same.
# kernels: 6.12
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_cloned
fx clones
assert_eq "$(calls)" 'fx_cloned fx_cloned.isra.0 fx_cloned.constprop.3 fx_cloned.part.12'

put filter fx_cloned.isra.0
clear_trace
fx clones
assert_eq "$(calls)" fx_cloned.isra.0
assert_eq "$(lines functions)" 'fx_cloned.isra.0 [fixture]'
