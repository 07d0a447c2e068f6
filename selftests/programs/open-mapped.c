// SPDX-License-Identifier: GPL-2.0
/* open-mapped FILE: opens the path that FILE holds, from a page that is mapped but untouched. */
#include <err.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	const char *path = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);

	if (path == MAP_FAILED || open(path, O_RDONLY) < 0)
		err(1, "usage: open-mapped FILE");
	return 0;
}
