// SPDX-License-Identifier: GPL-2.0
/* Asks the module's names/at and names/exited_pids, which an older module lacks. */
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "control/files.h"
#include "control/names.h"
#include "control/tracepoints.h"
#include "control/user_files.h"
#include "control/value_names.h"

struct live_finder {
	struct name_finder finder;	/* first, so that a callback can cast to this struct */
	int fd;				/* it stays open, since an open() might be traced */
};

static char *at(struct name_finder *self, u64 address)
{
	char question[sizeof("ffffffffffffffff")];

	snprintf(question, sizeof(question), "%llx", address);
	return control_ask(((struct live_finder *)self)->fd, question);
}

static void release(struct name_finder *self)
{
	close(((struct live_finder *)self)->fd);
	free(self);
}

/* Leaves *@finder as it is if the module lacks the file. */
static int open_finder(const char *file, struct name_finder **finder)
{
	struct live_finder *live;
	int fd;

	if (!control_has(file))
		return 0;
	fd = control_open(file, O_RDWR);
	if (fd < 0)
		return -1;
	live = xcalloc(1, sizeof(*live));
	*live = (struct live_finder){ { at, release }, fd };
	*finder = &live->finder;
	return 0;
}

int recording_start_live(struct recording *recording, const struct output *output)
{
	struct name_finder *names = NULL;

	if (open_finder("names/at", &names) ||
	    recording_start(recording, output, control_read, names) ||
	    open_finder("names/exited_pids", &recording->used_pids.exits))
		return -1;
	recording->unwinder.walk.objects.open_file = control_open_user_file;
	recording_set_value_names(recording, live_names_open());
	recording->tracepoints.finder = format_finder_open();
	return 0;
}
