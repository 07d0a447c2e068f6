// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/slab.h>

#include "arch/jit.h"
#include "base/lock.h"
#include "build_id.h"
#include "images.h"

/*
 * The limit for unloaded images, enough for some 500,000 functions. Beyond it the oldest images
 * are freed, and their events show addresses in place of names.
 */
#define UNLOADED_BYTES_MAX	SZ_32M

LIST_HEAD(kft_images);
DECLARE_RWSEM(kft_images_lock);
atomic_t kft_names_generation;
static bool pinned;

static void image_free(struct kft_image *image)
{
	kft_symbols_free(image);
	kfree(image);
}

static struct kft_image *image_new(struct module *module, bool coming)
{
	struct kft_image *image = kzalloc(sizeof(*image), GFP_KERNEL);
	static u32 next_id;
	int err;

	if (!image)
		return ERR_PTR(-ENOMEM);
	image->module = module;
	strscpy(image->name, module ? module->name : KFT_KERNEL_NAME, sizeof(image->name));
	err = module ? kft_symbols_of_module(image, module, coming) : kft_symbols_of_kernel(image);
	if (err) {
		image_free(image);
		return ERR_PTR(err);
	}
	if (module)
		image->build_id_size = kft_module_build_id(module, coming, image->build_id);
	image->id = next_id++;
	return image;
}

/* Tells the unwinders that @image's init text, or else the rest of it, has come or is going. */
static void set_text_present(const struct kft_image *image, bool init, bool present)
{
	const struct kft_symbol *symbol;

	kft_for_each_symbol(symbol, image)
		if (symbol->init == init)
			kft_text_pages_set(symbol->address, symbol->size, present);
}

struct kft_image *kft_image_add(struct module *module, bool coming)
{
	struct kft_image *image = image_new(module, coming);

	lockdep_assert_held(&kft_config_lock);
	if (IS_ERR(image))
		return image;
	/* An image that was loaded before kftrace keeps the time 0, which covers all events. */
	if (coming)
		image->loaded_ns = ktime_get_ns();
	set_text_present(image, true, true);
	set_text_present(image, false, true);

	down_write(&kft_images_lock);
	list_add_tail_rcu(&image->node, &kft_images);
	atomic_inc(&kft_names_generation);
	up_write(&kft_images_lock);
	return image;
}

struct kft_image *kft_loaded_image_after(const struct list_head *node)
{
	struct kft_image *image = list_entry(node, struct kft_image, node);

	list_for_each_entry_continue(image, &kft_images, node)
		if (!image->unloaded_ns)
			return image;
	return NULL;
}

struct kft_image *kft_image_of(const struct module *module)
{
	struct kft_image *image;

	kft_for_each_loaded_image(image)
		if (image->module == module)
			return image;
	return NULL;
}

static void note_time(u64 *ns)
{
	lockdep_assert_held(&kft_config_lock);
	down_write(&kft_images_lock);
	*ns = ktime_get_ns();
	atomic_inc(&kft_names_generation);
	up_write(&kft_images_lock);
}

void kft_image_init_freed(struct kft_image *image)
{
	set_text_present(image, true, false);
	note_time(&image->init_freed_ns);
}

void kft_image_unloaded(struct kft_image *image)
{
	if (!image->init_freed_ns)
		kft_image_init_freed(image);
	set_text_present(image, false, false);
	note_time(&image->unloaded_ns);
	image->module = NULL;
}

void kft_images_trim(void)
{
	struct kft_image *image, *older;
	size_t bytes = 0;

	lockdep_assert_held(&kft_config_lock);
	down_write(&kft_images_lock);
	list_for_each_entry_safe_reverse(image, older, &kft_images, node) {
		if (!image->unloaded_ns)
			continue;
		bytes += sizeof(*image) + kft_symbols_bytes(image);
		if (bytes > UNLOADED_BYTES_MAX && !READ_ONCE(pinned)) {
			list_del(&image->node);
			image_free(image);
		}
	}
	up_write(&kft_images_lock);
}

void kft_images_pin(void)
{
	WRITE_ONCE(pinned, true);
}

/* The address of @symbol, or if it is a cold part, of the function that it belongs to. */
static unsigned long function_start(const struct kft_image *image, const struct kft_symbol *symbol)
{
	const char *name = kft_symbol_name(image, symbol);
	size_t size = kft_cold_prefix(name);
	const struct kft_symbol *whole = size ? kft_symbol_named(image, name, size) : NULL;

	return (whole ?: symbol)->address;
}

const char *kft_function_at(unsigned long address, u64 ns, u64 *start)
{
	const struct kft_image *image;

	list_for_each_entry(image, &kft_images, node) {
		const struct kft_symbol *symbol;

		if (ns < image->loaded_ns || (image->unloaded_ns && ns > image->unloaded_ns))
			continue;
		symbol = kft_symbol_at(image, address);
		if (symbol &&
		    !(symbol->init && image->init_freed_ns && ns > image->init_freed_ns)) {
			*start = function_start(image, symbol);
			return kft_symbol_name(image, symbol);
		}
	}
	return NULL;
}

static unsigned long address_of(const char *name)
{
	const struct kft_symbol *symbol = kft_kernel_function(name);

	return symbol ? symbol->address : 0;
}

int kft_images_init(void)
{
	static const char *const trampolines[] = { KFT_RETURN_TRAMPOLINES };
	struct kft_image *kernel = kft_image_add(NULL, false);
	const struct kft_symbol *last;
	unsigned int i;

	if (IS_ERR(kernel))
		return PTR_ERR(kernel);
	last = &kernel->symbols[kernel->count - 1];
	kft_kernel_text.start = kernel->symbols->address;
	kft_kernel_text.size = last->address + last->size - kft_kernel_text.start;
	kft_trampolines[0] = address_of("return_to_handler");
	for (i = 0; i < ARRAY_SIZE(trampolines) && !kft_trampolines[1]; i++)
		kft_trampolines[1] = address_of(trampolines[i]);
	return 0;
}

void kft_images_exit(void)
{
	struct kft_image *image, *next;

	list_for_each_entry_safe(image, next, &kft_images, node)
		image_free(image);
}
