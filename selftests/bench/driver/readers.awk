# SPDX-License-Identifier: GPL-2.0
# Prints the figures of run-readers as a table. It needs figures.awk.

# Returns the seconds for a million events of that recording.
function seconds(key, recording) {
	return get(key "." recording ".time") * 1000 / get(recording ".events")
}

function mebibytes(key, recording) {
	return get(key "." recording ".memory") / 1024
}

END {
	check(get("short.events") > 1000000, "the short recording has too few events")
	expect("long.events", 4 * get("short.events"), 0.01)
	expect("peer.events", get("short.events"), 0.01)

	printf "nvidia-uvm on Linux 6.12: recordings of %d and %d events.\n\n",
	       get("short.events"), get("long.events")
	printf "%-32s %21s   %17s\n", "", "CPU seconds a million", "MiB at the peak"
	printf "%-32s %10s %10s   %8s %8s   %s\n", "", "kftrace", "trace-cmd", "short", "long",
	       "target of 1 s"
	count = split(rows, keys)
	for (i = 1; i <= count; i++) {
		name = key = keys[i]
		gsub(/_/, " ", name)
		printf "%-32s %10.2f %10s   %8.0f %8.0f   %s\n", name, seconds(key, "short"),
		       ((key ".peer.time") in rounds) ? sprintf("%.2f", seconds(key, "peer")) : "",
		       mebibytes(key, "short"), mebibytes(key, "long"),
		       seconds(key, "short") <= 1 ? "met" : "MISSED"
	}
	finish()
}
