// SPDX-License-Identifier: GPL-2.0
/*
 * Opens /dev/vpoll, raises two events, polls, clears one of the events, and closes it. The program
 * fails unless the driver answers as it should.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define VPOLL_ADD_EVENTS	_IO('^', 1)
#define VPOLL_DEL_EVENTS	_IO('^', 2)

static void change_events(int fd, unsigned long cmd, unsigned long events, int want)
{
	int got = ioctl(fd, cmd, events);

	if (got < 0)
		err(1, "ioctl %#lx", cmd);
	if (got != want)
		errx(1, "ioctl %#lx left events %#x, want %#x", cmd, got, want);
}

int main(void)
{
	struct pollfd pfd = { .events = POLLIN };

	pfd.fd = open("/dev/vpoll", O_RDWR);
	if (pfd.fd < 0)
		err(1, "/dev/vpoll");

	change_events(pfd.fd, VPOLL_ADD_EVENTS, POLLIN | POLLOUT, POLLIN | POLLOUT);
	/* The event is already pending. The timeout makes the driver register a wait too. */
	if (poll(&pfd, 1, 1000) != 1 || pfd.revents != POLLIN)
		errx(1, "poll gave events %#x, want POLLIN", pfd.revents);
	change_events(pfd.fd, VPOLL_DEL_EVENTS, POLLIN, POLLOUT);

	if (close(pfd.fd))
		err(1, "close");
	return 0;
}
