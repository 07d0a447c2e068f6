// SPDX-License-Identifier: GPL-2.0
/* The file "user_files", whose ioctl opens a program or library that a user stack leads through. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "base/lock.h"
#include "files.h"
#include "probe/user_files.h"

/* A path that is too long is given as its last part. */
static void name_file(struct file *file, struct kft_user_file *info)
{
	const char *path = d_path(file_user_path(file), info->path, sizeof(info->path));

	if (IS_ERR(path))
		snprintf(info->path, sizeof(info->path), "%pD", file);
	else
		memmove(info->path, path, strlen(path) + 1);
}

/* The file is opened anew, since the program's own may be writable, or private to an overlay. */
static int reopen(const struct file *held)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return fd;
	file = dentry_open(&held->f_path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static long user_files_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	void __user *user = (void __user *)argument;
	struct kft_user_file *info;
	struct file *held;
	long result = -ENOENT;

	if (command != KFT_OPEN_USER_FILE)
		return -ENOTTY;
	/* As for /proc/PID/map_files, which also passes over the directories' permissions. */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	info = memdup_user(user, sizeof(*info));
	if (IS_ERR(info))
		return PTR_ERR(info);
	mutex_lock(&kft_config_lock);
	held = kft_user_file_get(info);
	mutex_unlock(&kft_config_lock);
	if (held) {
		name_file(held, info);
		result = copy_to_user(user, info, sizeof(*info)) ? -EFAULT : reopen(held);
		fput(held);
	}
	kfree(info);
	return result;
}

static const struct file_operations user_files_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = user_files_ioctl,
};

void kft_user_files_file_create(struct kft_dir top)
{
	kft_file_create(top, "user_files", &user_files_fops, NULL);
}
