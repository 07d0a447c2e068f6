/* SPDX-License-Identifier: GPL-2.0 */
/* The file of one name that each CPU has under per_cpu/. */
#ifndef CONTROL_CPUS_H
#define CONTROL_CPUS_H

struct cpu_files {
	int *fds;
	unsigned int count;
};

int cpu_files_open(struct cpu_files *files, const char *name, int flags);

/* Also after a failure to open. */
void cpu_files_close(struct cpu_files *files);

#define ONE_CONSUMER	"a ring has one consumer; end that program first"

/* Reports that another program consumes the rings, through trace_pipe or @file. Returns -1. */
int complain_ring_busy(const char *file, const char *advice);

#endif /* CONTROL_CPUS_H */
