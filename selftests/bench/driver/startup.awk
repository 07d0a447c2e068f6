# SPDX-License-Identifier: GPL-2.0
# Prints the figures of startup.sh as a table. It needs figures.awk. The variable "rows" lists the
# rows that were asked for, and "kernel" names the guest.

END {
	title("Seconds to record true, on " kernel, "trace-cmd")
	count = split(rows, names, " ")
	for (n = 1; n <= count; n++) {
		name = names[n]
		if ((name ".peer") in rounds)
			row(name, "%.2f", get(name ".kftrace") / 1e6, get(name ".peer") / 1e6, 1)
		else
			printf "  %-42s not run: this kernel lacks the module\n", name
	}
	finish()
}
