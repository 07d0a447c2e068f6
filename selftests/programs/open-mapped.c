// SPDX-License-Identifier: GPL-2.0
/* open-mapped FILE: opens the path that FILE holds, from a page that is mapped but untouched. */
#include <err.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const char *path = MAP_FAILED;
	int fd;

	if (argc != 2)
		errx(2, "usage: open-mapped FILE");
	fd = open(argv[1], O_RDONLY);
	if (fd >= 0) {
		path = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
		close(fd);
	}
	fd = path == MAP_FAILED ? -1 : open(path, O_RDONLY);
	if (fd >= 0)
		return close(fd);
	err(1, "%s", argv[1]);
}
