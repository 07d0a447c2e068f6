# SPDX-License-Identifier: GPL-2.0
# Checks the figures of graph.sh, and prints them as a table. It needs figures.awk.

# The figures are in microseconds, which are thousands of instructions.
function added(tracer) {
	return get("graph." tracer) - get("untraced")
}

END {
	calls = get("graph.ftrace.events") / 2
	check(calls > 60000, "uvm-touch made only " calls " calls")
	check(get("specs") > 0, "kftrace made no fetch spec from the driver's types")
	expect("graph.ftrace.events", 2 * calls)
	expect("graph.kftrace.events", 2 * calls)
	expect("graph.ftrace.lost", 0)
	expect("graph.kftrace.lost", 0)

	printf "nvidia-uvm on Linux 6.12: %d sites; uvm-touch makes %d calls, of which kftrace " \
	       "wraps %d.\n", get("sites"), calls, get("wrapped")
	title("Instructions that a graph adds to uvm-touch", "ftrace")
	row("in millions, with typed arguments", "%.1f", added("kftrace") / 1000,
	    added("ftrace") / 1000, 4)
	row("for one call", "%.0f", added("kftrace") * 1000 / calls, added("ftrace") * 1000 / calls)
	finish()
}
