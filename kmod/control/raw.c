// SPDX-License-Identifier: GPL-2.0
/*
 * The files per_cpu/cpuN/raw and per_cpu/cpuN/snapshot, which give one CPU's events as binary
 * blocks. Reading raw consumes them, and reading snapshot does not.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "files.h"
#include "ring/snapshot.h"
#include "ticker.h"

/* How long poll() lets events wait for their block to fill. */
#define LINGER_MS	100

struct raw {
	unsigned int cpu;
	unsigned long read_at;	/* jiffies */
	struct mutex lock;	/* guards @block, and keeps reads in order */
	struct kft_block *block;
};

static unsigned int cpu_of(const struct inode *inode)
{
	return (unsigned long)inode->i_private;
}

/*
 * Copies one block to the user, and consumes it only once that has succeeded. Returns its size,
 * 0 if the backlog is less than @min_backlog, or an error.
 */
static int read_block(struct raw *raw, char __user *to, enum kft_backlog min_backlog)
{
	struct kft_cursor cursor;
	unsigned int clears;
	bool found;

	mutex_lock(&kft_buffer_lock);
	clears = kft_buffer_clears();
	cursor = kft_buffer_cursor(raw->cpu);
	found = kft_buffer_backlog(raw->cpu) >= min_backlog &&
		kft_buffer_read(raw->cpu, &cursor, raw->block);
	mutex_unlock(&kft_buffer_lock);
	if (!found)
		return 0;
	if (copy_to_user(to, raw->block, KFT_BLOCK_SIZE))
		return -EFAULT;

	mutex_lock(&kft_buffer_lock);
	if (clears == kft_buffer_clears())
		kft_buffer_consume(raw->cpu, &cursor, raw->block->overwritten);
	mutex_unlock(&kft_buffer_lock);
	return KFT_BLOCK_SIZE;
}

static ssize_t read_blocks(struct raw *raw, char __user *to, size_t size)
{
	size_t done = 0;
	int copied = 0;

	if (mutex_lock_interruptible(&raw->lock))
		return -ERESTARTSYS;
	while (size - done >= KFT_BLOCK_SIZE) {
		/* Only the first block of a read may be one that is still being filled. */
		copied = read_block(raw, to + done, done ? KFT_BACKLOG_BLOCK : KFT_BACKLOG_SOME);
		if (copied <= 0)
			break;
		done += copied;
		WRITE_ONCE(raw->read_at, jiffies);
		cond_resched();
	}
	mutex_unlock(&raw->lock);
	return done ?: copied;
}

static ssize_t raw_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	ssize_t result;

	if (size < KFT_BLOCK_SIZE)
		return -EINVAL;
	do {
		result = read_blocks(file->private_data, to, size) ?: kft_ticker_wait(file);
	} while (!result);
	return result;
}

static __poll_t raw_poll(struct file *file, struct poll_table_struct *table)
{
	struct raw *raw = file->private_data;
	bool overdue = time_after(jiffies, READ_ONCE(raw->read_at) + msecs_to_jiffies(LINGER_MS));
	enum kft_backlog backlog;

	kft_ticker_poll(file, table);
	mutex_lock(&kft_buffer_lock);
	backlog = kft_buffer_backlog(raw->cpu);
	mutex_unlock(&kft_buffer_lock);
	return backlog >= (overdue ? KFT_BACKLOG_SOME : KFT_BACKLOG_BLOCK) ?
	       EPOLLIN | EPOLLRDNORM : 0;
}

static void raw_free(struct raw *raw)
{
	kvfree(raw->block);
	kfree(raw);
}

static int raw_open(struct inode *inode, struct file *file)
{
	struct raw *raw = kzalloc(sizeof(*raw), GFP_KERNEL);
	int err = -ENOMEM;

	if (!raw)
		return err;
	raw->cpu = cpu_of(inode);
	raw->read_at = jiffies - msecs_to_jiffies(LINGER_MS) - 1;
	mutex_init(&raw->lock);
	raw->block = kvmalloc(KFT_BLOCK_SIZE, GFP_KERNEL);
	if (raw->block)
		err = kft_buffer_claim(cpumask_of(raw->cpu), file->f_flags & O_EXCL) ? 0 : -EBUSY;
	if (err) {
		raw_free(raw);
		return err;
	}
	file->private_data = raw;
	return stream_open(inode, file);
}

static int raw_release(struct inode *inode, struct file *file)
{
	kft_buffer_unclaim(cpumask_of(cpu_of(inode)));
	raw_free(file->private_data);
	return 0;
}

static const struct file_operations raw_fops = {
	.owner = THIS_MODULE,
	.open = raw_open,
	.read = raw_read,
	.poll = raw_poll,
	.release = raw_release,
};

struct snapshot_file {
	struct mutex lock;	/* guards the snapshot's window */
	struct kft_snapshot snapshot;
};

static int snapshot_release(struct inode *inode, struct file *file)
{
	struct snapshot_file *reader = file->private_data;

	kft_snapshot_free(&reader->snapshot);
	kfree(reader);
	return 0;
}

static int snapshot_open(struct inode *inode, struct file *file)
{
	struct snapshot_file *reader = kmalloc(sizeof(*reader), GFP_KERNEL);
	int err;

	if (!reader)
		return -ENOMEM;
	mutex_init(&reader->lock);
	file->private_data = reader;
	err = kft_snapshot_take(&reader->snapshot, cpu_of(inode));
	if (err)
		snapshot_release(inode, file);
	return err;
}

static ssize_t snapshot_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct snapshot_file *reader = file->private_data;
	ssize_t done = 0, copied = 0;

	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	while (done < size) {
		const void *block = kft_snapshot_block(&reader->snapshot, *pos / KFT_BLOCK_SIZE);
		loff_t offset = *pos % KFT_BLOCK_SIZE;

		copied = block ? simple_read_from_buffer(to + done, size - done, &offset, block,
							 KFT_BLOCK_SIZE) : 0;
		if (copied <= 0)
			break;
		done += copied;
		*pos += copied;
	}
	mutex_unlock(&reader->lock);
	return done ?: copied;
}

static const struct file_operations snapshot_fops = {
	.owner = THIS_MODULE,
	.open = snapshot_open,
	.read = snapshot_read,
	.llseek = default_llseek,
	.release = snapshot_release,
};

void kft_raw_files_create(struct kft_dir top)
{
	struct kft_dir per_cpu = kft_dir_create(top, "per_cpu");
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		char name[sizeof("cpu4294967295")];
		void *data = (void *)(unsigned long)cpu;
		struct kft_dir dir;

		snprintf(name, sizeof(name), "cpu%u", cpu);
		dir = kft_dir_create(per_cpu, name);
		kft_file_create(dir, "raw", &raw_fops, data);
		kft_file_create(dir, "snapshot", &snapshot_fops, data);
	}
}
