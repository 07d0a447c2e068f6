// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/memory.h"

#define READ_SIZE	16384
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

int read_all(int fd, char **text)
{
	struct bytes data = { 0 };
	ssize_t got;
	int err;

	do {
		u8 *at = bytes_reserve(&data, READ_SIZE);

		got = TEMP_FAILURE_RETRY(read(fd, at, data.room - data.size - 1));
		data.size += got > 0 ? (size_t)got : 0;
	} while (got > 0);
	err = got ? -errno : 0;
	bytes_add(&data, "", 1);
	if (err)
		bytes_free(&data);
	*text = (char *)data.data;
	return err;
}

int file_read(const char *path, char **text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	*text = NULL;
	if (fd < 0)
		return -errno;
	err = read_all(fd, text);
	close(fd);
	return err;
}

void unify_lines(char *text)
{
	const char *from = text;
	char *to = text;

	for (; *from; from++) {
		if ((to == text || to[-1] == '\n') &&
		    !strncmp(from, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
			from += strlen(BYTE_ORDER_MARK) - 1;
		else if (from[0] != '\r' || from[1] != '\n')
			*to++ = *from == '\r' ? '\n' : *from;
	}
	*to = '\0';
}

bool file_contains(const char *path, const char *part)
{
	char *text __free(free) = NULL;

	return !file_read(path, &text) && strstr(text, part);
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
