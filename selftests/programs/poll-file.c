// SPDX-License-Identifier: GPL-2.0
/*
 * poll-file FILE MILLISECONDS
 *
 * Polls once, and prints "readable" or "timeout".
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	struct pollfd file = { .events = POLLIN };

	if (argc != 3)
		errx(2, "usage: poll-file FILE MILLISECONDS");
	file.fd = open(argv[1], O_RDONLY);
	if (file.fd < 0)
		err(1, "%s", argv[1]);
	if (poll(&file, 1, atoi(argv[2])) < 0)
		err(1, "poll");
	if (file.revents & ~POLLIN)
		errx(1, "poll gave events %#x", file.revents);
	puts(file.revents ? "readable" : "timeout");
	return 0;
}
