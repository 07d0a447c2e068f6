/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files under /sys/kernel/debug/kftrace. Each has THIS_MODULE as its owner, so the module
 * cannot be unloaded while one is open.
 */
#ifndef KFT_CONTROL_FILES_H
#define KFT_CONTROL_FILES_H

#include <linux/fs.h>
#include <linux/seq_file.h>

int kft_files_init(void);
void kft_files_exit(void);

/* A directory in which files are being created. The first error is kept in *@err. */
struct kft_dir {
	struct dentry *dentry;
	int *err;
};

struct kft_dir kft_dir_create(struct kft_dir parent, const char *name);

/* @data becomes the inode's i_private. */
void kft_file_create(struct kft_dir dir, const char *name, const struct file_operations *fops,
		     const void *data);

void kft_rule_files_create(struct kft_dir top);
void kft_option_files_create(struct kft_dir top);
void kft_name_files_create(struct kft_dir top);
void kft_raw_files_create(struct kft_dir top);
void kft_trace_file_create(struct kft_dir top);
void kft_pipe_file_create(struct kft_dir top);
void kft_marker_file_create(struct kft_dir top);
void kft_trigger_files_create(struct kft_dir top);
void kft_open_calls_files_create(struct kft_dir top);
void kft_memory_file_create(struct kft_dir top);
void kft_user_files_file_create(struct kft_dir top);
void kft_status_files_create(struct kft_dir top);

extern struct file_system_type kft_marker_fs;

/* The write method of a file that "echo >" clears. The open with O_TRUNC does the clearing. */
ssize_t kft_file_ignore_write(struct file *file, const char __user *from, size_t size, loff_t *pos);

/* Sets the filter from the module's parameter, and logs the reason if that fails. */
int kft_filter_from_parameter(const char *text);

static inline bool kft_file_truncates(const struct file *file)
{
	return file->f_mode & FMODE_WRITE && file->f_flags & O_TRUNC;
}

#endif /* KFT_CONTROL_FILES_H */
