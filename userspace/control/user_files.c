// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "control/files.h"
#include "control/user_files.h"

int control_open_user_file(struct kft_user_file *file)
{
	char *path __free(free) = control_path("user_files");
	int control = open(path, O_RDONLY | O_CLOEXEC), fd;

	if (control < 0)
		return -errno;
	fd = TEMP_FAILURE_RETRY(ioctl(control, KFT_OPEN_USER_FILE, file));
	if (fd < 0)
		fd = -errno;
	close(control);
	return fd;
}
