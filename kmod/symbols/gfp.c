// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/tracepoint.h>
#include <trace/events/mmflags.h>

#include "gfp.h"

/* The table of an older kernel casts without __force, which sparse would refuse. */
#define gfp_t unsigned int

void kft_gfp_names_show(struct seq_file *out)
{
	/* This is the table of the kmem tracepoints and of %pGg. */
	static const struct trace_print_flags flags[] = { __def_gfpflag_names };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (flags[i].mask)
			seq_printf(out, "gfp %lx %s\n", flags[i].mask, flags[i].name);
}
