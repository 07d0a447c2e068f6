// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>

#include "files.h"
#include "ticker.h"

static struct dentry *top_dentry;

static struct dentry *note_error(struct kft_dir dir, struct dentry *dentry)
{
	if (IS_ERR(dentry) && !*dir.err)
		*dir.err = PTR_ERR(dentry);
	return dentry;
}

struct kft_dir kft_dir_create(struct kft_dir parent, const char *name)
{
	struct dentry *dentry = note_error(parent, debugfs_create_dir(name, parent.dentry));

	return (struct kft_dir){ dentry, parent.err };
}

void kft_file_create(struct kft_dir dir, const char *name, const struct file_operations *fops,
		     const void *data)
{
	/*
	 * The proxy that debugfs_create_file() puts around @fops would not pass on fsync(). The
	 * mode is 0600 even for a file that takes no writes, because lockdown lets any
	 * read-only file be opened.
	 */
	note_error(dir, debugfs_create_file_unsafe(name, 0600, dir.dentry, (void *)data, fops));
}

ssize_t kft_file_ignore_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	return size;
}

int kft_files_init(void)
{
	int err = 0;
	struct kft_dir top = kft_dir_create((struct kft_dir){ NULL, &err }, "kftrace");

	top_dentry = top.dentry;
	kft_rule_files_create(top);
	kft_option_files_create(top);
	kft_name_files_create(top);
	kft_raw_files_create(top);
	kft_trace_file_create(top);
	kft_pipe_file_create(top);
	kft_marker_file_create(top);
	kft_trigger_files_create(top);
	kft_open_calls_files_create(top);
	kft_memory_file_create(top);
	kft_user_files_file_create(top);
	kft_status_files_create(top);
	err = err ?: register_filesystem(&kft_marker_fs);
	if (err) {
		pr_err("kftrace: cannot create its files in debugfs: %pe\n", ERR_PTR(err));
		debugfs_remove(top_dentry);
	}
	return err;
}

void kft_files_exit(void)
{
	unregister_filesystem(&kft_marker_fs);
	debugfs_remove(top_dentry);
	kft_ticker_exit();
}
