// SPDX-License-Identifier: GPL-2.0
/* Opens the module's per-CPU files. */
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/cpus.h"
#include "control/files.h"

/* A machine can have more CPUs than the usual soft limit has descriptors. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int complain_ring_busy(const char *file, const char *advice)
{
	return complain("another program is reading trace_pipe or %s" MORE "%s", file, advice);
}

int cpu_files_open(struct cpu_files *files, const char *name, int flags)
{
	char *directories __free(free) = control_path("per_cpu/cpu*");
	char *pattern __free(free) = xasprintf("%s/%s", directories, name);
	glob_t paths __cleanup(globfree) = { 0 };
	int err = 0;

	raise_file_limit();
	if (glob(pattern, 0, NULL, &paths))
		err = complain("cannot find %s" MORE "try: kftrace doctor", pattern);
	*files = (struct cpu_files){ .fds = xcalloc(paths.gl_pathc, sizeof(int)) };
	while (!err && files->count < paths.gl_pathc) {
		const char *path = paths.gl_pathv[files->count];
		int fd = open(path, flags | O_RDONLY | O_CLOEXEC);

		if (fd >= 0)
			files->fds[files->count++] = fd;
		else if (errno == EBUSY)
			err = complain_ring_busy(path, ONE_CONSUMER);
		else
			err = complain("cannot open %s: %s", path, strerror(errno));
	}
	return err;
}

void cpu_files_close(struct cpu_files *files)
{
	while (files->count)
		close(files->fds[--files->count]);
	free(files->fds);
	files->fds = NULL;
}
