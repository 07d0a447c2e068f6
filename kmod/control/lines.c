// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "config/errlog.h"
#include "lines.h"
#include "ring/epoch.h"

/*
 * A write up to this size is taken to be complete. A longer one may be one buffer of many, and
 * so may end in the middle of a word.
 */
#define WHOLE_WRITE_MAX	256
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/* The transaction of one open file. */
struct transaction {
	const struct kft_line_file *lines;
	struct mutex lock;	/* guards the rest against threads that share the file */
	void *edits;		/* NULL until there is a line */
	bool replace;		/* the file was opened with O_TRUNC */
	int err;		/* the error that aborted the transaction */
	size_t size;		/* of the line so far */
	char line[KFT_LINE_MAX + 1];
};

static struct transaction *txn_of(const struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

/* If @err is an error, logs it and aborts the transaction. Returns @err. */
static int abort_on_error(struct transaction *txn, int err, const char *line,
			  struct kft_parse_error *error)
{
	if (!err)
		return 0;
	if (!error->why[0])
		kft_reject(error, NULL, "%pe", ERR_PTR(err));
	kft_errlog_add(txn->lines->name, line, error);
	txn->err = err;
	return err;
}

static int begin(struct transaction *txn)
{
	if (!txn->edits)
		txn->edits = txn->lines->begin();
	return txn->edits ? 0 : -ENOMEM;
}

static int end_line(struct transaction *txn)
{
	struct kft_parse_error error = {};
	const char *line = txn->line;

	if (!txn->size)
		return 0;
	txn->line[txn->size] = '\0';
	txn->size = 0;
	line += str_has_prefix(line, BYTE_ORDER_MARK);
	return abort_on_error(txn, begin(txn) ?:
		       txn->lines->add(txn->lines, txn->edits, line, &error),
			      line, &error);
}

static int take_byte(struct transaction *txn, char byte)
{
	struct kft_parse_error error;
	char *end = txn->line + txn->size;

	if (byte == '\n' || byte == '\r')
		return end_line(txn);
	if (byte && txn->size < KFT_LINE_MAX) {
		txn->line[txn->size++] = byte;
		return 0;
	}
	*end = '\0';
	if (byte)
		kft_reject(&error, end, "line too long: at most %d bytes", KFT_LINE_MAX);
	else
		kft_reject(&error, end, "a NUL byte: if the text is UTF-16, convert it to UTF-8");
	return abort_on_error(txn, byte ? -E2BIG : -EINVAL, txn->line, &error);
}

static int take_bytes(struct transaction *txn, const char __user *from, size_t size)
{
	struct kft_parse_error error = {};
	char chunk[128];
	size_t done, i;

	for (done = 0; done < size; done += sizeof(chunk)) {
		size_t length = min(size - done, sizeof(chunk));

		if (fatal_signal_pending(current))
			return abort_on_error(txn, -EINTR, NULL, &error);
		if (copy_from_user(chunk, from + done, length))
			return abort_on_error(txn, -EFAULT, NULL, &error);
		for (i = 0; i < length; i++)
			if (take_byte(txn, chunk[i]))
				return txn->err;
		cond_resched();
	}
	return 0;
}

/*
 * Parses a line that has no newline yet, without keeping the result. An error at close does not
 * reach the writer, so "printf typo > filter" has to fail in its write().
 */
static int check_partial_line(struct transaction *txn)
{
	struct kft_parse_error error = {};
	void *scratch;
	int err;

	txn->line[txn->size] = '\0';
	if (!txn->size || txn->lines->may_continue(txn->line))
		return 0;
	scratch = txn->lines->begin();
	if (!scratch)
		return abort_on_error(txn, -ENOMEM, txn->line, &error);
	err = txn->lines->add(txn->lines, scratch, txn->line, &error);
	txn->lines->end(scratch);
	return abort_on_error(txn, err, txn->line, &error);
}

static ssize_t lines_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	struct transaction *txn = txn_of(file);
	int err;

	mutex_lock(&txn->lock);
	err = txn->err ?: take_bytes(txn, from, size);
	if (!err && size <= WHOLE_WRITE_MAX)
		err = check_partial_line(txn);
	mutex_unlock(&txn->lock);
	return err ?: size;
}

static int commit(struct transaction *txn)
{
	const struct kft_line_file *lines = txn->lines;
	struct kft_parse_error error = {};

	if (!txn->err && !end_line(txn) && (txn->edits || txn->replace)) {
		kft_epoch_begin();
		abort_on_error(txn, begin(txn) ?:
			lines->commit(lines, txn->edits, txn->replace, &error),
			       NULL, &error);
		kft_epoch_end();
		if (!txn->err)
			atomic_inc(&kft_config_writes);
	}
	if (txn->edits)
		lines->end(txn->edits);
	txn->edits = NULL;
	txn->replace = false;
	return txn->err;
}

static int lines_fsync(struct file *file, loff_t start, loff_t end, int datasync)
{
	struct transaction *txn = txn_of(file);
	int err;

	mutex_lock(&txn->lock);
	err = commit(txn);
	mutex_unlock(&txn->lock);
	return err;
}

static int lines_release(struct inode *inode, struct file *file)
{
	struct transaction *txn = txn_of(file);

	/* A writer that was killed may not have written all its lines, so nothing is committed. */
	if (!txn->err && !(current->flags & PF_SIGNALED) && commit(txn))
		pr_warn_ratelimited("kftrace: %s was not changed: see error_log\n",
				    txn->lines->name);
	if (txn->edits)
		txn->lines->end(txn->edits);
	kfree(txn);
	return single_release(inode, file);
}

static int lines_show(struct seq_file *out, void *unused)
{
	const struct transaction *txn = out->private;

	return txn->lines->show(txn->lines, out);
}

static __poll_t lines_poll(struct file *file, struct poll_table_struct *table)
{
	const struct kft_line_file *lines = txn_of(file)->lines;

	return lines->poll ? lines->poll(file, table) : DEFAULT_POLLMASK;
}

static int lines_open(struct inode *inode, struct file *file)
{
	struct transaction *txn = kzalloc(sizeof(*txn), GFP_KERNEL);
	int err;

	if (!txn)
		return -ENOMEM;
	txn->lines = inode->i_private;
	txn->replace = kft_file_truncates(file);
	mutex_init(&txn->lock);
	err = single_open(file, lines_show, txn);
	if (err)
		kfree(txn);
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

void kft_line_file_create(struct kft_dir dir, const struct kft_line_file *lines)
{
	kft_file_create(dir, lines->name, &lines_fops, lines);
}
