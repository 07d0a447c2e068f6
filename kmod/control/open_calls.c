// SPDX-License-Identifier: GPL-2.0
/* The files open_calls and open_calls_raw: the calls that have not returned, as text and blocks. */
#include <linux/module.h>
#include <linux/slab.h>

#include "files.h"
#include "output/open_list.h"
#include "output/text.h"
#include "symbols/images.h"

struct text_file {
	struct kft_open_list list;
	struct kft_text text;
};

/* Each block is one record of the seq_file, after the title. */
static void *text_start(struct seq_file *out, loff_t *pos)
{
	const struct kft_open_list *list = &((struct text_file *)out->private)->list;

	if (!*pos)
		return SEQ_START_TOKEN;
	return *pos <= list->nr_blocks ? list->blocks + (*pos - 1) * KFT_BLOCK_SIZE : NULL;
}

static void *text_next(struct seq_file *out, void *block, loff_t *pos)
{
	++*pos;
	return text_start(out, pos);
}

static void text_stop(struct seq_file *out, void *block)
{
}

static void show_title(struct seq_file *out, const struct kft_open_list *list)
{
	u64 ns = list->listing.until_ns;

	if (!list->nr_blocks) {
		seq_puts(out, "# no returns are hooked, so no call is known to be open: set options/graph\n");
		return;
	}
	seq_printf(out, "# the calls that were open at %llu.%06llu%s\n", ns / NSEC_PER_SEC,
		   ns % NSEC_PER_SEC / NSEC_PER_USEC, list->paused ? ", when recording stopped" : "");
	seq_puts(out, "#    SECONDS             TASK-TID      CPU# FLAGS    TIMESTAMP  FUNCTION\n");
}

static int text_show(struct seq_file *out, void *block)
{
	struct text_file *reader = out->private;
	struct kft_decoder decoder = {};
	struct kft_event entry;

	if (block == SEQ_START_TOKEN) {
		show_title(out, &reader->list);
		return 0;
	}
	kft_decoder_load(&decoder, block, KFT_BLOCK_SIZE);
	down_read(&kft_images_lock);
	while (kft_decode(&decoder, &entry) > 0) {
		reader->text.size = 0;
		kft_text_open_call(&reader->text, &entry, reader->list.listing.until_ns);
		seq_write(out, reader->text.bytes, reader->text.size);
	}
	up_read(&kft_images_lock);
	return 0;
}

static const struct seq_operations text_ops = {
	.start = text_start,
	.next = text_next,
	.stop = text_stop,
	.show = text_show,
};

static int text_release(struct inode *inode, struct file *file)
{
	struct text_file *reader = ((struct seq_file *)file->private_data)->private;

	kvfree(reader->list.blocks);
	kft_text_free(&reader->text);
	return seq_release_private(inode, file);
}

static int text_open(struct inode *inode, struct file *file)
{
	struct text_file *reader = __seq_open_private(file, &text_ops, sizeof(*reader));
	int err;

	if (!reader)
		return -ENOMEM;
	err = kft_text_init(&reader->text) ?: kft_open_list_take(&reader->list, ktime_get_ns());
	if (err)
		text_release(inode, file);
	return err;
}

static const struct file_operations text_fops = {
	.owner = THIS_MODULE,
	.open = text_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = text_release,
};

/*
 * The list has the calls that began before the file was opened, and were still open at the first
 * read. A reader who opens the snapshots in between therefore gets calls that span their end.
 */
struct raw_file {
	u64 opened_ns;
	struct mutex lock;	/* guards @list until it is taken */
	bool taken;
	struct kft_open_list list;
};

static int raw_open(struct inode *inode, struct file *file)
{
	struct raw_file *reader = kzalloc(sizeof(*reader), GFP_KERNEL);

	if (!reader)
		return -ENOMEM;
	reader->opened_ns = ktime_get_ns();
	mutex_init(&reader->lock);
	file->private_data = reader;
	return 0;
}

static ssize_t raw_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct raw_file *reader = file->private_data;
	int err;

	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	err = reader->taken ? 0 : kft_open_list_take(&reader->list, reader->opened_ns);
	reader->taken = !err;
	mutex_unlock(&reader->lock);
	return err ?: simple_read_from_buffer(to, size, pos, reader->list.blocks,
					      reader->list.nr_blocks * KFT_BLOCK_SIZE);
}

static int raw_release(struct inode *inode, struct file *file)
{
	struct raw_file *reader = file->private_data;

	kvfree(reader->list.blocks);
	kfree(reader);
	return 0;
}

static const struct file_operations raw_fops = {
	.owner = THIS_MODULE,
	.open = raw_open,
	.read = raw_read,
	.llseek = default_llseek,
	.release = raw_release,
};

void kft_open_calls_files_create(struct kft_dir top)
{
	kft_file_create(top, "open_calls", &text_fops, NULL);
	kft_file_create(top, "open_calls_raw", &raw_fops, NULL);
}
