// SPDX-License-Identifier: GPL-2.0
/*
 * Writes markers through kftrace_marker.h: three ranges called "step", in each of which it runs the
 * fixture's "chain" four times and marks a span of 1,000 ns after each. It then prints how many of
 * those markers failed, and the results for the longest marker allowed and for a longer one.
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
