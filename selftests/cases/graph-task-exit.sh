# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When a task exits inside traced calls, those are shown without a return and are not counted as
# missed. They do not affect the graph of the next task.
# kernels: newest 6.1 arm64
. "$(dirname "$0")/../fixtures/graph.sh"

graph_fixture 'fx_quit fx_step' fx_doomed
put max_calls 100
for x in 1 2 3; do
	clear_trace
	fx exit "$x"
	wait_until 20 calls_done_is "$x"
	assert_tree <<END
fx_doomed(0x$x) {
  fx_quit(0x$x) {
    fx_step(0x$x); /* = 0x$x */
  } /* fx_quit: no return recorded */
} /* fx_doomed: no return recorded */
END
	assert_nothing_missed
done
