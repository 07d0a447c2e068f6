/* SPDX-License-Identifier: GPL-2.0 */
/* Opens one of the module's files under per_cpu/ for every CPU. */
#ifndef CONTROL_CPUS_H
#define CONTROL_CPUS_H

struct cpu_files {
	int *fds;
	unsigned int count;
};

int cpu_files_open(struct cpu_files *files, const char *name, int flags);

/* Call this even if cpu_files_open() failed. */
void cpu_files_close(struct cpu_files *files);

#define ONE_CONSUMER	"a ring has one consumer; end that program first"

/* Reports that another program consumes the rings, through trace_pipe or @file. Returns -1. */
int complain_ring_busy(const char *file, const char *advice);

#endif /* CONTROL_CPUS_H */
