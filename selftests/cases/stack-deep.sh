# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A deep stack is recorded in full. One that exceeds the limit keeps its innermost frames.
# kernels: newest 6.12 arm64
. "$(dirname "$0")/../fixtures/fixture.sh"

trace_fixture fx_leaf
fx leaf 1 79
assert_match "$(frames)" '^fx_leaf fx_loop (fx_descend ){80}fx_do_leaf fx_job_run .*vfs_write'

clear_trace
fx leaf 1 150
assert_match "$(frames)" '^fx_leaf fx_loop( fx_descend){119}( [^f].*)?$'
