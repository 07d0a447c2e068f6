// SPDX-License-Identifier: GPL-2.0
/* Asks the module's names/values, which an older module lacks. */
#include <fcntl.h>
#include <unistd.h>

#include "control/files.h"
#include "control/ioctl_headers.h"
#include "control/value_names.h"

struct module_names {
	struct live_names live;		/* first, so that a callback can cast to this struct */
	int fd;				/* it stays open, since an open() might be traced */
};

static char *ask(struct live_names *self, u64 address)
{
	struct module_names *own = (struct module_names *)self;
	char question[sizeof("ffffffffffffffff")], *answer;

	if (own->fd < 0)
		return NULL;
	snprintf(question, sizeof(question), "%llx", address);
	answer = control_ask(own->fd, question);
	/* After a failure, which has been reported, the remaining values get no names. */
	if (!answer) {
		close(own->fd);
		own->fd = -1;
	}
	return answer;
}

static void release(struct live_names *self)
{
	struct module_names *own = (struct module_names *)self;

	if (own->fd >= 0)
		close(own->fd);
	free(own);
}

struct live_names *live_names_open(void)
{
	struct module_names *own = xcalloc(1, sizeof(*own));

	own->live = (struct live_names){ ask, release, system_ioctls };
	own->fd = control_has("names/values") ? control_open("names/values", O_RDWR) : -1;
	return &own->live;
}
