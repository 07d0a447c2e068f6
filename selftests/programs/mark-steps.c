// SPDX-License-Identifier: GPL-2.0
/*
 * Three ranges called "step", each with four calls of the fixture's chain and a
 * span of 1,000 ns for each. Prints what the header's functions returned.
 */
#include <err.h>
#include <string.h>

#include "uapi/kftrace_marker.h"

int main(void)
{
	int markers = kftrace_marker_open(), fixture = open("/proc/fixture", O_WRONLY);
	char text[KFTRACE_MARKER_MAX + 2] = "";
	int failures = 0, step, i;

	if (fixture < 0)
		err(1, "/proc/fixture");
	for (step = 0; step < 3; step++) {
		failures += kftrace_begin(markers, "step") < 0;
		for (i = 0; i < 4; i++) {
			if (dprintf(fixture, "chain %d\n", i) < 0)
				err(1, "chain %d", i);
			failures += kftrace_span(markers, "work", 1000) < 0;
		}
		failures += kftrace_end(markers, "step") < 0;
	}
	memset(text, 'x', KFTRACE_MARKER_MAX);
	printf("failures %d, longest %d, ", failures, kftrace_mark(markers, text));
	text[KFTRACE_MARKER_MAX] = 'x';
	printf("too long %d\n", kftrace_mark(markers, text));
	return 0;
}
