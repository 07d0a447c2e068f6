// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

int file_read(const char *path, char **text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;
	size_t size = 0, room = 0;
	char *data = NULL;
	ssize_t got;

	*text = NULL;
	if (fd < 0)
		return -errno;
	do {
		if (size == room) {
			room = room ? 2 * room : 16384;
			data = xrealloc(data, room + 1, 1);
		}
		got = TEMP_FAILURE_RETRY(read(fd, data + size, room - size));
		if (got > 0)
			size += (size_t)got;
	} while (got > 0);
	err = got ? -errno : 0;
	close(fd);
	if (err) {
		free(data);
		return err;
	}
	data[size] = '\0';
	*text = data;
	return 0;
}

bool file_contains(const char *path, const char *part)
{
	char *text;
	bool found = !file_read(path, &text) && strstr(text, part);

	free(text);
	return found;
}

bool same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

int write_all(int fd, const void *data, size_t size)
{
	const char *at = data;

	while (size) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, at, size));

		if (done <= 0)
			return done ? -errno : -EIO;
		at += done;
		size -= (size_t)done;
	}
	return 0;
}
