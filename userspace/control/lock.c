// SPDX-License-Identifier: GPL-2.0
/* Locks the module against other kftrace processes. */
#include <fcntl.h>
#include <unistd.h>

#include "base/message.h"
#include "control/files.h"
#include "control/lock.h"
#include "control/module.h"

/*
 * The lock is on one of the module's files, so it works across mount namespaces. It is an OFD lock,
 * so closing another descriptor of that file does not release it. Such a lock does not tell its
 * owner's pid, so we store the pid as its length.
 */
int lock_module(void)
{
	int fd = control_open("marker", O_WRONLY);
	struct flock lock;

	if (fd < 0)
		return -1;
	do {
		lock = (struct flock){ .l_type = F_WRLCK, .l_len = getpid() };
		if (!fcntl(fd, F_OFD_SETLK, &lock))
			return fd;
		if (errno != EAGAIN || fcntl(fd, F_OFD_GETLK, &lock)) {
			complain("cannot lock the module's files: %s", strerror(errno));
			close(fd);
			return -1;
		}
	} while (lock.l_type == F_UNLCK);
	close(fd);
	return complain("another kftrace (pid %lld) is recording" MORE
			"wait for it, or end it with: kill %lld",
			(long long)lock.l_len, (long long)lock.l_len);
}

int lock_module_loading(struct module_lock *lock)
{
	lock->loaded_here = !module_is_loaded();
	if (lock->loaded_here && module_load())
		return -1;
	lock->fd = lock_module();
	return lock->fd < 0 ? -1 : 0;
}

void unlock_module(const struct module_lock *lock, bool began)
{
	close(lock->fd);
	if (lock->loaded_here && !began)
		module_unload();
}
