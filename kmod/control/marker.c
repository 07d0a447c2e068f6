// SPDX-License-Identifier: GPL-2.0
/*
 * The file "marker". Each write to it records one event with the text that was written. The same
 * file is all of the file system "kftrace_marker", which root can mount for a user who must stay
 * out of debugfs.
 */
#include <linux/fs_context.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "config/errlog.h"
#include "files.h"
#include "probe/marker.h"

#define MARKER_FS_MAGIC	0x6b66746d

static ssize_t marker_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	size_t length = min_t(size_t, size, KFT_MARKER_MAX + sizeof("\r\n"));
	char *text = memdup_user_nul(from, length);
	struct kft_parse_error error;
	ssize_t result = size;

	if (IS_ERR(text))
		return PTR_ERR(text);
	if (length && text[length - 1] == '\n')
		length -= 1 + (length > 1 && text[length - 2] == '\r');

	if (length > KFT_MARKER_MAX) {
		kft_reject(&error, NULL, "marker too long: at most %d bytes", KFT_MARKER_MAX);
		kft_errlog_add("marker", text, &error);
		result = -E2BIG;
	} else if (length) {
		text[length] = '\0';
		kft_marker_write(text, length);
	}
	kfree(text);
	return result;
}

static const struct file_operations marker_fops = {
	.owner = THIS_MODULE,
	.open = stream_open,
	.write = marker_write,
};

static int marker_fs_fill(struct super_block *sb, struct fs_context *context)
{
	static const struct super_operations operations = { .statfs = simple_statfs };
	struct inode *inode;

	sb->s_op = &operations;
	sb->s_magic = MARKER_FS_MAGIC;
	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	inode = new_inode(sb);
	if (!inode)
		return -ENOMEM;
	inode->i_ino = 1;
	inode->i_mode = S_IFREG | 0200;
	inode->i_fop = &marker_fops;
	sb->s_root = d_make_root(inode);
	return sb->s_root ? 0 : -ENOMEM;
}

/* Each mount has an inode of its own, so giving one to a user gives away no other. */
static int marker_fs_get_tree(struct fs_context *context)
{
	return get_tree_nodev(context, marker_fs_fill);
}

static int marker_fs_init_context(struct fs_context *context)
{
	static const struct fs_context_operations operations = { .get_tree = marker_fs_get_tree };

	context->ops = &operations;
	return 0;
}

struct file_system_type kft_marker_fs = {
	.owner = THIS_MODULE,
	.name = "kftrace_marker",
	.init_fs_context = marker_fs_init_context,
	.kill_sb = kill_anon_super,
};

void kft_marker_file_create(struct kft_dir top)
{
	kft_file_create(top, "marker", &marker_fops, NULL);
}
