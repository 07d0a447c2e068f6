// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "config/errlog.h"
#include "lines.h"
#include "ring/epoch.h"

/* A longer write may be one buffer of many, cut anywhere. */
#define WHOLE_WRITE_MAX	256
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct change {
	const struct kft_lines *lines;
	struct mutex lock;	/* guards the rest against threads that share the file */
	void *edits;		/* NULL until there is a line */
	bool replace;
	int err;		/* the refusal that voids this change */
	size_t size;
	char line[KFT_LINE_MAX + 1];
};

static struct change *change_of(const struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static int refused(struct change *change, int err, const char *line, struct kft_parse_error *error)
{
	if (!err)
		return 0;
	if (!error->why[0])
		kft_reject(error, NULL, "%pe", ERR_PTR(err));
	kft_errlog_add(change->lines->name, line, error);
	change->err = err;
	return err;
}

static int begin(struct change *change)
{
	if (!change->edits)
		change->edits = change->lines->begin();
	return change->edits ? 0 : -ENOMEM;
}

static int end_line(struct change *change)
{
	struct kft_parse_error error = {};
	const char *line = change->line;

	if (!change->size)
		return 0;
	change->line[change->size] = '\0';
	change->size = 0;
	line += str_has_prefix(line, BYTE_ORDER_MARK);
	return refused(change, begin(change) ?:
		       change->lines->add(change->lines, change->edits, line, &error),
		       line, &error);
}

static int take_byte(struct change *change, char byte)
{
	struct kft_parse_error error;
	char *end = change->line + change->size;

	if (byte == '\n' || byte == '\r')
		return end_line(change);
	if (byte && change->size < KFT_LINE_MAX) {
		change->line[change->size++] = byte;
		return 0;
	}
	*end = '\0';
	if (byte)
		kft_reject(&error, end, "line too long: at most %d bytes", KFT_LINE_MAX);
	else
		kft_reject(&error, end, "a NUL byte: if the text is UTF-16, convert it to UTF-8");
	return refused(change, byte ? -E2BIG : -EINVAL, change->line, &error);
}

static int take_bytes(struct change *change, const char __user *from, size_t size)
{
	struct kft_parse_error error = {};
	char piece[128];
	size_t done, i;

	for (done = 0; done < size; done += sizeof(piece)) {
		size_t length = min(size - done, sizeof(piece));

		if (fatal_signal_pending(current))
			return refused(change, -EINTR, NULL, &error);
		if (copy_from_user(piece, from + done, length))
			return refused(change, -EFAULT, NULL, &error);
		for (i = 0; i < length; i++)
			if (take_byte(change, piece[i]))
				return change->err;
		cond_resched();
	}
	return 0;
}

/* close() cannot report, so "printf typo > filter" has to fail in its write(). */
static int check_unfinished(struct change *change)
{
	struct kft_parse_error error = {};
	void *trial;
	int err;

	change->line[change->size] = '\0';
	if (!change->size || change->lines->may_continue(change->line))
		return 0;
	trial = change->lines->begin();
	if (!trial)
		return refused(change, -ENOMEM, change->line, &error);
	err = change->lines->add(change->lines, trial, change->line, &error);
	change->lines->end(trial);
	return refused(change, err, change->line, &error);
}

static ssize_t lines_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	struct change *change = change_of(file);
	int err;

	mutex_lock(&change->lock);
	err = change->err ?: take_bytes(change, from, size);
	if (!err && size <= WHOLE_WRITE_MAX)
		err = check_unfinished(change);
	mutex_unlock(&change->lock);
	return err ?: size;
}

static int commit(struct change *change)
{
	const struct kft_lines *lines = change->lines;
	struct kft_parse_error error = {};

	if (!change->err && !end_line(change) && (change->edits || change->replace)) {
		kft_epoch_begin();
		refused(change, begin(change) ?:
			lines->commit(lines, change->edits, change->replace, &error),
			NULL, &error);
		kft_epoch_end();
		if (!change->err)
			atomic_inc(&kft_config_writes);
	}
	if (change->edits)
		lines->end(change->edits);
	change->edits = NULL;
	change->replace = false;
	return change->err;
}

static int lines_fsync(struct file *file, loff_t start, loff_t end, int datasync)
{
	struct change *change = change_of(file);
	int err;

	mutex_lock(&change->lock);
	err = commit(change);
	mutex_unlock(&change->lock);
	return err;
}

static int lines_release(struct inode *inode, struct file *file)
{
	struct change *change = change_of(file);

	/* A writer that was killed may not have said all that it meant to. */
	if (!change->err && !(current->flags & PF_SIGNALED) && commit(change))
		pr_warn_ratelimited("kftrace: %s was not changed: see error_log\n",
				    change->lines->name);
	if (change->edits)
		change->lines->end(change->edits);
	kfree(change);
	return single_release(inode, file);
}

static int lines_show(struct seq_file *out, void *unused)
{
	const struct change *change = out->private;

	return change->lines->show(change->lines, out);
}

static __poll_t lines_poll(struct file *file, struct poll_table_struct *table)
{
	const struct kft_lines *lines = change_of(file)->lines;

	return lines->poll ? lines->poll(file, table) : DEFAULT_POLLMASK;
}

static int lines_open(struct inode *inode, struct file *file)
{
	struct change *change = kzalloc(sizeof(*change), GFP_KERNEL);
	int err;

	if (!change)
		return -ENOMEM;
	change->lines = inode->i_private;
	change->replace = kft_file_truncates(file);
	mutex_init(&change->lock);
	err = single_open(file, lines_show, change);
	if (err)
		kfree(change);
	return err;
}

static const struct file_operations lines_fops = {
	.owner = THIS_MODULE,
	.open = lines_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.write = lines_write,
	.poll = lines_poll,
	.fsync = lines_fsync,
	.release = lines_release,
};

void kft_lines_create(struct kft_dir dir, const struct kft_lines *lines)
{
	kft_file_create(dir, lines->name, &lines_fops, lines);
}
