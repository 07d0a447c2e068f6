// SPDX-License-Identifier: GPL-2.0
/*
 * The files under names/, with which a reader of raw blocks names addresses and fetched values.
 * uapi/kftrace.h has their format.
 */
#include "config/fetch_progs.h"
#include "files.h"
#include "symbols/images.h"

/* The size of a line without its name, for estimating. An image's line counts as several. */
#define LINE_BYTES	30

/* Whether @image belongs in names/kernel if @kernel, and otherwise in names/modules. */
static bool is_listed(const struct kft_image *image, bool kernel)
{
	return kernel == !image->id;
}

static void show_image(struct seq_file *out, const struct kft_image *image)
{
	const struct kft_symbol *symbol;

	seq_printf(out, "image %u %s %llu %llu %llu ", image->id, image->name, image->loaded_ns,
		   image->init_freed_ns, image->unloaded_ns);
	if (image->build_id_size)
		seq_printf(out, "%*phN\n", image->build_id_size, image->build_id);
	else
		seq_puts(out, "-\n");

	/* Of several aliases, only the first is listed. */
	kft_for_each_symbol(symbol, image)
		if (symbol == image->symbols || symbol->address != symbol[-1].address)
			seq_printf(out, "%lx %x %c %s\n", symbol->address, symbol->size,
				   symbol->init ? 'i' : 't', kft_symbol_name(image, symbol));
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

static int layouts_show(struct seq_file *out, void *unused)
{
	kft_layouts_show(out);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(layouts);

void kft_name_files_create(struct kft_dir top)
{
	struct kft_dir dir = kft_dir_create(top, "names");

	kft_file_create(dir, "kernel", &images_fops, KFT_KERNEL_NAME);
	kft_file_create(dir, "modules", &images_fops, NULL);
	kft_file_create(dir, "layouts", &layouts_fops, NULL);
}
