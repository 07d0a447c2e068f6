// SPDX-License-Identifier: GPL-2.0
/*
 * The files under names/, with which a reader of raw blocks names addresses and fetched values.
 * uapi/kftrace.h has their format. "at", "values" and "matching" answer one question at a time,
 * which spares a program from reading every name.
 */
#include <linux/slab.h>

#include "base/lock.h"
#include "config/fetch_progs.h"
#include "files.h"
#include "hooks/events.h"
#include "hooks/pids.h"
#include "symbols/gfp.h"
#include "symbols/images.h"
#include "symbols/pointees.h"

/* The size of a line without its name, for estimating. An image's line counts as several. */
#define LINE_BYTES	30

/* Whether @image belongs in names/kernel if @kernel, and otherwise in names/modules. */
static bool is_listed(const struct kft_image *image, bool kernel)
{
	return kernel == !image->id;
}

/* Of several aliases, only the first is ever listed. */
static bool is_first_alias(const struct kft_image *image, const struct kft_symbol *symbol)
{
	return symbol == image->symbols || symbol->address != symbol[-1].address;
}

static void show_image_line(struct seq_file *out, const struct kft_image *image)
{
	seq_printf(out, "image %u %s %llu %llu %llu ", image->id, image->name, image->loaded_ns,
		   image->init_freed_ns, image->unloaded_ns);
	if (image->build_id_size)
		seq_printf(out, "%*phN\n", image->build_id_size, image->build_id);
	else
		seq_puts(out, "-\n");
}

static void show_symbol_line(struct seq_file *out, const struct kft_image *image,
			     const struct kft_symbol *symbol)
{
	if (is_first_alias(image, symbol))
		seq_printf(out, "%lx %x %c %s\n", symbol->address, symbol->size,
			   symbol->init ? 'i' : 't', kft_symbol_name(image, symbol));
}

static void show_image(struct seq_file *out, const struct kft_image *image)
{
	const struct kft_symbol *symbol;

	show_image_line(out, image);
	kft_for_each_symbol(symbol, image)
		show_symbol_line(out, image, symbol);
}

static int images_show(struct seq_file *out, void *unused)
{
	const struct kft_image *image;

	down_read(&kft_images_lock);
	list_for_each_entry(image, &kft_images, node) {
		if (is_listed(image, out->private))
			show_image(out, image);
		cond_resched();
	}
	up_read(&kft_images_lock);
	return 0;
}

static int images_open(struct inode *inode, struct file *file)
{
	const struct kft_image *image;
	size_t size = PAGE_SIZE;

	/* Estimate the size, or seq_file would print everything again each time it grows. */
	down_read(&kft_images_lock);
	list_for_each_entry(image, &kft_images, node)
		if (is_listed(image, inode->i_private))
			size += (image->count + 8) * LINE_BYTES + image->names_size;
	up_read(&kft_images_lock);
	return single_open_size(file, images_show, inode->i_private, size);
}

static const struct file_operations images_fops = {
	.owner = THIS_MODULE,
	.open = images_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

/* What was last written to one open file that answers questions. The seq_file's lock guards it. */
struct query {
	bool asked;
	unsigned long address;		/* or the number of a line of exited_pids */
	struct kft_pattern pattern;
};

struct query_file {
	int (*parse)(struct query *query, const char *text);
	int (*show)(struct seq_file *out, void *unused);
};

static int at_parse(struct query *query, const char *text)
{
	return kstrtoul(text, 16, &query->address);
}

static void show_relatives(struct seq_file *out, const struct kft_image *image,
			   unsigned long address)
{
	const struct kft_symbol *found = kft_symbol_at(image, address), *symbol = NULL;

	if (!found)
		return;
	show_image_line(out, image);
	while ((symbol = kft_symbol_relative(image, kft_symbol_name(image, found), symbol)))
		show_symbol_line(out, image, symbol);
}

static int at_show(struct seq_file *out, void *unused)
{
	const struct query *query = out->private;
	const struct kft_image *image;

	down_read(&kft_images_lock);
	list_for_each_entry(image, &kft_images, node) {
		if (query->asked)
			show_relatives(out, image, query->address);
		else
			show_image_line(out, image);
	}
	up_read(&kft_images_lock);
	return 0;
}

static void show_pointee(struct seq_file *out, const struct kft_image *image, unsigned long address,
			 struct kft_pointee *found)
{
	if (!kft_pointee_find(image, address, found))
		return;
	show_image_line(out, image);
	seq_printf(out, "%lx %lx %c %s\n", found->address, found->size, found->kind, found->name);
}

static int values_show(struct seq_file *out, void *unused)
{
	const struct query *query = out->private;
	unsigned long address = query->asked ? query->address : 0;
	struct kft_pointee *found = kmalloc(sizeof(*found), GFP_KERNEL);
	const struct kft_image *image;

	if (!found)
		return -ENOMEM;
	if (!address)
		kft_gfp_names_show(out);
	down_read(&kft_images_lock);
	list_for_each_entry(image, &kft_images, node) {
		if (address) {
			show_pointee(out, image, address, found);
			continue;
		}
		kft_pointee_ranges_show(out, image);
		if (image->external)
			seq_printf(out, "external %u\n", image->id);
	}
	up_read(&kft_images_lock);
	kfree(found);
	return 0;
}

static int exited_pids_show(struct seq_file *out, void *unused)
{
	const struct query *query = out->private;

	kft_exited_pids_show(out, query->asked ? query->address : 0);
	return 0;
}

static int matching_parse(struct query *query, const char *text)
{
	struct kft_pattern *pattern = &query->pattern;
	struct kft_parse_error error;

	if (kft_pattern_next(&text, pattern, &error) <= 0 || pattern->remove || pattern->spec)
		return -EINVAL;
	return *skip_spaces(text) ? -EINVAL : 0;
}

static int show_matches(struct seq_file *out, const struct kft_image *image, const char *name)
{
	struct kft_symbol *symbol = NULL;

	/* After an overflow, seq_file starts again with a larger buffer. */
	while (!seq_has_overflowed(out) && (symbol = kft_symbol_match(image, name, symbol))) {
		int offset = is_first_alias(image, symbol) ? kft_symbol_site(symbol) : -ENOENT;

		if (offset == -ENOENT)
			continue;
		if (offset < 0)
			return offset;
		kft_symbol_show(out, image, symbol);
		seq_putc(out, '\n');
	}
	return 0;
}

static int matching_show(struct seq_file *out, void *unused)
{
	const struct query *query = out->private;
	struct kft_image *image;
	int err = 0;

	if (!query->asked)
		return 0;
	if (mutex_lock_interruptible(&kft_config_lock))
		return -ERESTARTSYS;
	kft_for_each_loaded_image(image)
		if (!err && kft_module_matches(query->pattern.module, image->name))
			err = show_matches(out, image, query->pattern.name);
	mutex_unlock(&kft_config_lock);
	return err;
}

static int query_open(struct inode *inode, struct file *file)
{
	const struct query_file *kind = inode->i_private;
	struct query *query = kzalloc(sizeof(*query), GFP_KERNEL);
	int err = query ? single_open(file, kind->show, query) : -ENOMEM;

	if (err)
		kfree(query);
	return err;
}

static ssize_t query_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	const struct query_file *kind = file_inode(file)->i_private;
	struct seq_file *out = file->private_data;
	struct query *query = out->private;
	char *text = size < SZ_1K ? memdup_user_nul(from, size) : ERR_PTR(-EINVAL);
	int err;

	if (IS_ERR(text))
		return PTR_ERR(text);
	mutex_lock(&out->lock);
	err = kind->parse(query, text);
	query->asked = !err;
	mutex_unlock(&out->lock);
	kfree(text);
	/* A read at position 0 makes the answer anew. */
	*pos = 0;
	return err ?: size;
}

static int query_release(struct inode *inode, struct file *file)
{
	kfree(((struct seq_file *)file->private_data)->private);
	return single_release(inode, file);
}

static const struct file_operations query_fops = {
	.owner = THIS_MODULE,
	.open = query_open,
	.read = seq_read,
	.write = query_write,
	.llseek = seq_lseek,
	.release = query_release,
};

static int layouts_show(struct seq_file *out, void *unused)
{
	kft_layouts_show(out);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(layouts);
DEFINE_SHOW_ATTRIBUTE(kft_events);
DEFINE_SHOW_ATTRIBUTE(kft_pids);

void kft_name_files_create(struct kft_dir top)
{
	static const struct query_file at = { at_parse, at_show };
	static const struct query_file values = { at_parse, values_show };
	static const struct query_file matching = { matching_parse, matching_show };
	static const struct query_file exited_pids = { at_parse, exited_pids_show };
	struct kft_dir dir = kft_dir_create(top, "names");

	kft_file_create(dir, "kernel", &images_fops, KFT_KERNEL_NAME);
	kft_file_create(dir, "modules", &images_fops, NULL);
	kft_file_create(dir, "at", &query_fops, &at);
	kft_file_create(dir, "values", &query_fops, &values);
	kft_file_create(dir, "matching", &query_fops, &matching);
	kft_file_create(dir, "layouts", &layouts_fops, NULL);
	kft_file_create(dir, "events", &kft_events_fops, NULL);
	kft_file_create(dir, "pids", &kft_pids_fops, NULL);
	kft_file_create(dir, "exited_pids", &query_fops, &exited_pids);
}
