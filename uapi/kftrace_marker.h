/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Markers from a program in C, C++ or CUDA, for "kftrace profile --iterations".
 *
 * Open once, and share the descriptor among threads. Each marker is one write,
 * so those of different threads never mix. Every function returns a negative
 * errno when it fails, prints nothing and leaves errno alone. Given the result
 * of a failed open, a marker makes no system call and returns that result, so a
 * program runs the same where the module is absent.
 */
#ifndef KFTRACE_MARKER_H
#define KFTRACE_MARKER_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#ifndef KFTRACE_MARKER_PATH
#define KFTRACE_MARKER_PATH	"/sys/kernel/debug/kftrace/marker"
#endif

/* The module's limit, in bytes. A longer marker gives -E2BIG; it is never cut. */
#define KFTRACE_MARKER_MAX	1000

/*
 * Returns a descriptor, which keeps the module loaded until close(). It needs
 * root, unless "kftrace record --user" has started the program.
 */
static inline int kftrace_marker_open(void)
{
	int saved = errno, fd = open(KFTRACE_MARKER_PATH, O_WRONLY);

	/* Strict ISO C hides O_CLOEXEC. */
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	else
		fd = -errno;
	errno = saved;
	return fd;
}

static inline int kftrace_marker_write(int fd, const char *kind, const char *name, const char *tail)
{
	char text[KFTRACE_MARKER_MAX + 1];
	int saved = errno, size, result;
	ssize_t written;

	if (fd < 0)
		return fd;
	if (!name || !*name)
		return -EINVAL;
	size = snprintf(text, sizeof(text), "%s%s%s", kind, name, tail);
	if (size < 0 || size > KFTRACE_MARKER_MAX)
		return -E2BIG;
	written = write(fd, text, (size_t)size);
	result = written == size ? 0 : written < 0 ? -errno : -EIO;
	errno = saved;
	return result;
}

static inline int kftrace_mark(int fd, const char *text)
{
	return kftrace_marker_write(fd, "", text, "");
}

/* The thread that begins a range must end it. */
static inline int kftrace_begin(int fd, const char *name)
{
	return kftrace_marker_write(fd, "B|", name, "");
}

static inline int kftrace_end(int fd, const char *name)
{
	return kftrace_marker_write(fd, "E|", name, "");
}

/* Reports time that was measured elsewhere, such as on a GPU. Call it before the range ends. */
static inline int kftrace_span(int fd, const char *name, unsigned long long ns)
{
	char tail[sizeof("|18446744073709551615")];

	if (fd < 0)
		return fd;
	snprintf(tail, sizeof(tail), "|%llu", ns);
	return kftrace_marker_write(fd, "S|", name, tail);
}

#endif /* KFTRACE_MARKER_H */
