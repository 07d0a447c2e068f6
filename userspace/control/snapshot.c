// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "control/snapshot.h"

struct cpu_file {
	int fd;
	u8 block[KFT_BLOCK_SIZE];
};

struct snapshot {
	struct source source;	/* first, so that a source is its snapshot */
	struct cpu_file *cpus;
	unsigned int nr_cpus;
};

static int next_block(struct source *source, unsigned int stream, const void **block, size_t *size)
{
	struct cpu_file *cpu = &((struct snapshot *)source)->cpus[stream];
	ssize_t got = TEMP_FAILURE_RETRY(read(cpu->fd, cpu->block, sizeof(cpu->block)));

	if (got < 0)
		return complain("cannot read a CPU's snapshot: %s", strerror(errno));
	*block = cpu->block;
	*size = (size_t)got;
	return got > 0;
}

static void release(struct source *source)
{
	struct snapshot *snapshot = (struct snapshot *)source;

	while (snapshot->nr_cpus)
		close(snapshot->cpus[--snapshot->nr_cpus].fd);
	free(snapshot->cpus);
	free(snapshot);
}

static const struct source_ops snapshot_ops = {
	.next_block = next_block,
	.release = release,
};

/* A machine can have more CPUs than the usual soft limit has descriptors. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static int open_cpus(struct snapshot *snapshot)
{
	char *pattern = control_path("per_cpu/cpu*/snapshot");
	glob_t paths = { 0 };
	int err = 0;

	raise_file_limit();
	if (glob(pattern, 0, NULL, &paths))
		err = complain("cannot find %s" MORE "try: kftrace doctor", pattern);
	snapshot->cpus = xcalloc(paths.gl_pathc, sizeof(*snapshot->cpus));
	while (!err && snapshot->nr_cpus < paths.gl_pathc) {
		const char *path = paths.gl_pathv[snapshot->nr_cpus];
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			err = complain("cannot open %s: %s", path, strerror(errno));
		else
			snapshot->cpus[snapshot->nr_cpus++].fd = fd;
	}
	globfree(&paths);
	free(pattern);
	return err;
}

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * 1000000000 + (u64)now.tv_nsec;
}

static void note_origin(struct origin *origin)
{
	uname(&origin->machine);
	origin->start_ns = clock_ns(CLOCK_MONOTONIC);
	origin->wall_offset_ns = (s64)(clock_ns(CLOCK_REALTIME) - origin->start_ns);
}

/* Events are worth showing even by address alone, so a failure here does not end the reading. */
static void read_names(struct source *source, const char *name)
{
	char *text = control_read(name);
	size_t bad_line = text ? symbols_add(source->symbols, text) : 0;

	if (bad_line)
		complain("line %zu of %s is malformed; later functions are shown as addresses",
			 bad_line, name);
	source->incomplete |= !text || bad_line;
}

struct source *snapshot_open(void)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));
	struct source *source = &snapshot->source;

	source->ops = &snapshot_ops;
	source->symbols = symbols_new();
	if (open_cpus(snapshot)) {
		source_close(source);
		return NULL;
	}
	note_origin(&source->origin);
	source_start(source, snapshot->nr_cpus);

	/* Opening fixed the blocks, so the names read now cover all of them. */
	if (source->nr_waiting) {
		read_names(source, "names/kernel");
		read_names(source, "names/modules");
	}
	return source;
}
