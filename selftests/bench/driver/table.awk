# SPDX-License-Identifier: GPL-2.0
# Checks the figures of faults.sh and burst.sh, and prints them as a table. It needs figures.awk.

function added(key) {
	return (get(key) - get("untraced")) * 1000 / FAULT_CALLS
}

# @ours and @theirs are how many events each tracer makes of one call.
function fault_row(name, mode, ours, theirs, times) {
	expect(mode ".kftrace.events", ours * FAULT_CALLS)
	expect(mode ".ftrace.events", theirs * FAULT_CALLS)
	expect(mode ".kftrace.lost", 0)
	expect(mode ".ftrace.lost", 0)
	check((get(mode ".kftrace.frames") > 0) == (mode == "stack"), mode ": kftrace's stacks")
	check((get(mode ".ftrace.frames") > 0) == (mode == "stack"), mode ": ftrace's stacks")
	row(name, "%.0f", added(mode ".kftrace"), added(mode ".ftrace"), times)
}

function attach_row(name, clock,    sites) {
	sites = get(clock ".ftrace.sites")
	check(sites > 1000, "ftrace hooked only " sites " sites")
	expect(clock ".kftrace.sites", sites)
	row(name, "%.1f", get(clock ".kftrace") / 1000, get(clock ".ftrace") / 1000, 0.5)
}

function loss_row(    ours, theirs) {
	ours = get("default.kft.lost")
	theirs = get("default.dat.lost")
	check(ours || !get("default.kft.gaps"), "default.kft has gaps, yet nothing was lost")
	expect("default.kft.calls", BURST_CALLS - ours, BURST_SLACK)
	check(get("default.dat.calls") > 0, "default.dat has no calls")
	expect("default.dat.calls", BURST_CALLS - theirs,
	       BURST_SLACK * BURST_CALLS / (BURST_CALLS - theirs))
	printf "  %-42s %10d %10d %7s %8d  %s\n", "default settings", ours, theirs, "", 0,
	       ours ? "MISSED" : "met"
}

function check_kft(name, events) {
	expect(name ".kft.lost", 0)
	expect(name ".kft.gaps", 0)
	expect(name ".kft.events", events * get(name ".kft.calls"))
	expect(name ".kft.calls", BURST_CALLS, BURST_SLACK)
}

function check_dat(name) {
	expect(name ".dat.lost", 0)
	expect(name ".dat.zstd", 1)
	expect(name ".dat.calls", BURST_CALLS, BURST_SLACK)
}

function a_call(file, what) {
	return get(file "." what) / get(file ".calls")
}

function file_row(name, kft, dat, what, times) {
	row(name, "%.2f", a_call(kft ".kft", what), a_call(dat ".dat", what), times)
}

function file_rows(what, times) {
	file_row("functions", "function", "function", what, times)
	file_row("graph", "graph", "graph", what, times)
	file_row("functions, kftrace with arguments", "default", "function", what)
	file_row("graph, kftrace with arguments", "graph-args", "graph", what)
}

END {
	FAULT_CALLS = get("entry.ftrace.events")
	BURST_CALLS = get("function.dat.calls")
	# The driver's test of its thread queue makes a few calls more or less, depending on the
	# timing.
	BURST_SLACK = 0.01
	check(FAULT_CALLS > 34000, "uvm-touch made only " FAULT_CALLS " calls")
	check(BURST_CALLS > 3000000, "the built-in tests made only " BURST_CALLS " calls")

	printf "nvidia-uvm on Linux 6.1: %d sites; uvm-touch makes %d calls, its tests %d.\n",
	       get("counted.ftrace.sites"), FAULT_CALLS, BURST_CALLS
	title("Instructions added to a call of uvm-touch", "ftrace")
	fault_row("entry", "entry", 1, 1, 4)
	fault_row("entry and stack", "stack", 1, 2, 15)
	fault_row("graph", "graph", 2, 2, 2)

	title("Milliseconds to attach to every entry", "ftrace")
	attach_row("at one instruction a nanosecond", "counted")
	attach_row("by the clock, 2 CPUs", "clocked")

	title("Calls of the tests that \"record\" loses", "trace-cmd")
	loss_row()

	check_kft("function", 1)
	check_kft("graph", 2)
	check_kft("graph-args", 2)
	check_dat("function")
	check_dat("graph")
	title("Seconds of \"report\" for a million calls", "trace-cmd")
	file_rows("time", 5)
	title("Bytes of the file for a call", "trace-cmd")
	file_rows("size", 1)

	finish()
}
