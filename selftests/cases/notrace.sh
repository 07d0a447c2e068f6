# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# notrace overrides the filter, whichever of the two is written first, and also for a module that is
# loaded later.
# kernels: newest
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture 'fx_?'
put notrace fx_b
fx chain 1
assert_eq "$(calls)" 'fx_a fx_c'
assert_eq "$(lines functions)" 'fx_a [fixture],fx_c [fixture]'
assert_match "$(frames)" ' fx_c fx_b fx_a ' 'an untraced function is still a frame'

echo 'one_work:mod:modload_one' >>"$KFT/notrace"
assert_eq "$(lines notrace)" 'fx_b,one_work:mod:modload_one'
put filter 'fx_b fx_c :mod:modload_one'
clear_trace
fx chain 1
load_fixture modload_one
assert_eq "$(calls)" 'fx_c one_init modload_same_name'

echo '!fx_b' >>"$KFT/notrace"
clear_trace
fx chain 1
assert_eq "$(calls)" 'fx_b fx_c'
