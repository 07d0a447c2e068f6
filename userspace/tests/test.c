// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "tests/test.h"

static int real_stderr, messages_fd;

int scratch_open(void)
{
	int fd = memfd_create("scratch", 0);

	assert_true(fd >= 0);
	return fd;
}

char *scratch_close(int fd)
{
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	char *text = xcalloc(size + 1, 1);

	assert_int_equal(pread(fd, text, size, 0), size);
	close(fd);
	return text;
}

void messages_begin(void)
{
	real_stderr = dup(STDERR_FILENO);
	messages_fd = scratch_open();
	dup2(messages_fd, STDERR_FILENO);
}

const char *messages_end(void)
{
	static char *messages;

	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	free(messages);
	messages = scratch_close(messages_fd);
	return messages;
}
