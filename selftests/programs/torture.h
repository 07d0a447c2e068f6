/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for torture-controls and inject-faults. They return 0 or a size, or else -errno. */
#ifndef TORTURE_H
#define TORTURE_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KFT		"/sys/kernel/debug/kftrace/"
#define FIXTURE		"/proc/fixture"
#define BUGS		"/proc/bugs"
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))

static inline long result_of(long value)
{
	return value < 0 ? -errno : value;
}

/*
 * Applies what was written to @fd. fsync() gives the outcome of the change, or EINVAL if the file
 * has no such operation.
 */
static inline int apply(int fd)
{
	return fsync(fd) && errno != EINVAL ? -errno : 0;
}

/* @mode is O_TRUNC or O_APPEND. */
static inline int put(const char *path, int mode, const char *text)
{
	int fd = open(path, O_WRONLY | mode), result;

	if (fd < 0)
		return -errno;
	result = write(fd, text, strlen(text)) < 0 ? -errno : apply(fd);
	close(fd);
	return result;
}

/* Reads until the end, until it would block or until @text is full, and ends it with a NUL. */
static inline long get(const char *path, char *text, size_t room)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	long size = 0, part;

	*text = '\0';
	if (fd < 0)
		return -errno;
	while ((part = result_of(read(fd, text + size, room - 1 - size))) > 0)
		size += part;
	close(fd);
	text[size] = '\0';
	return part && part != -EAGAIN ? part : size;
}

static inline int load_module(const char *name, const char *parameters)
{
	char path[64];
	int fd, result;

	snprintf(path, sizeof(path), "/modules/%s.ko", name);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return -errno;
	result = result_of(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return result;
}

static inline int unload_module(const char *name)
{
	return result_of(syscall(SYS_delete_module, name, O_NONBLOCK));
}

static inline void must(long result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
}

#endif /* TORTURE_H */
