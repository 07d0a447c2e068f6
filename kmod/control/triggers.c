// SPDX-License-Identifier: GPL-2.0
/* The file "triggers", and the file "frozen", which shows the trigger that has fired. */
#include <linux/slab.h>

#include "config/attach.h"
#include "config/freeze.h"
#include "config/triggers.h"
#include "lines.h"
#include "output/text.h"
#include "symbols/images.h"
#include "ticker.h"

static __poll_t frozen_poll(struct file *file, struct poll_table_struct *table)
{
	kft_ticker_poll(file, table);
	return kft_is_frozen() ? EPOLLIN | EPOLLRDNORM | EPOLLPRI : 0;
}

static void *triggers_begin(void)
{
	return kzalloc(sizeof(struct kft_triggers), GFP_KERNEL);
}

static int triggers_add(const struct kft_line_file *lines, void *edits, const char *line,
			struct kft_parse_error *error)
{
	int err;

	mutex_lock(&kft_config_lock);
	err = kft_triggers_parse(edits, line, error);
	mutex_unlock(&kft_config_lock);
	return err;
}

static bool triggers_may_continue(const char *line)
{
	return false;
}

static int triggers_commit(const struct kft_line_file *lines, void *edits, bool replace,
			   struct kft_parse_error *error)
{
	return kft_attach_edit_triggers(edits, replace, error);
}

static void triggers_end(void *edits)
{
	kft_triggers_free(edits);
}

static int triggers_show(const struct kft_line_file *lines, struct seq_file *out)
{
	unsigned int i;

	if (mutex_lock_interruptible(&kft_config_lock))
		return -ERESTARTSYS;
	for (i = 0; kft_config.triggers && i < kft_config.triggers->count; i++)
		seq_printf(out, "%s\n", kft_config.triggers->all[i]->text);
	mutex_unlock(&kft_config_lock);
	return 0;
}

static const struct kft_line_file triggers_file = {
	.name = "triggers",
	.begin = triggers_begin,
	.add = triggers_add,
	.may_continue = triggers_may_continue,
	.commit = triggers_commit,
	.end = triggers_end,
	.show = triggers_show,
	.poll = frozen_poll,
};

static void show_trigger(const struct kft_event *event, void *text)
{
	down_read(&kft_images_lock);
	kft_text_event(text, event);
	kft_text_registers(text, event);
	up_read(&kft_images_lock);
}

static int frozen_show(struct seq_file *out, void *unused)
{
	struct kft_text text;

	if (kft_text_init(&text))
		return -ENOMEM;
	kft_freeze_show(show_trigger, &text);
	seq_write(out, text.bytes, text.size);
	kft_text_free(&text);
	return 0;
}

static int frozen_open(struct inode *inode, struct file *file)
{
	return single_open(file, frozen_show, NULL);
}

static const struct file_operations frozen_fops = {
	.owner = THIS_MODULE,
	.open = frozen_open,
	.read = seq_read,
	.poll = frozen_poll,
	.llseek = seq_lseek,
	.release = single_release,
};

void kft_trigger_files_create(struct kft_dir top)
{
	kft_line_file_create(top, &triggers_file);
	kft_file_create(top, "frozen", &frozen_fops, NULL);
}
