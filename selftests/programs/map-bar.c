// SPDX-License-Identifier: GPL-2.0
/*
 * map-bar RESOURCE TEXT
 *
 * Maps a PCI device's RESOURCE file at 0x200000000, right after a page of RAM that ends with
 * "edge" and no terminator. Then it writes TEXT to standard output, and touches no register.
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BAR	((char *)0x200000000)

int main(int argc, char **argv)
{
	size_t page = getpagesize();
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
	char *bar, *ram;
	int fd;

	if (argc != 3)
		errx(2, "usage: map-bar RESOURCE TEXT");
	fd = open(argv[1], O_RDWR);
	bar = fd < 0 ? MAP_FAILED : mmap(BAR, page, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0);
	if (bar == MAP_FAILED)
		err(1, "%s", argv[1]);
	/* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
	ram = mmap(bar - page, page, PROT_READ | PROT_WRITE, flags, -1, 0);
	if (ram == MAP_FAILED)
		err(1, "mmap");
	memcpy(ram + page - 4, "edge", 4);
	if (write(STDOUT_FILENO, argv[2], strlen(argv[2])) < 0)
		err(1, "write");
	return 0;
}
