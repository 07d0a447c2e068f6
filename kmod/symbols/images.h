/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The list of images. An image is kftrace's own copy of the symbols of the kernel, or
 * of one load of a module. The copy is needed because the kernel exports no way to list
 * symbols, and forgets those of a module when it is unloaded.
 */
#ifndef KFT_SYMBOLS_IMAGES_H
#define KFT_SYMBOLS_IMAGES_H

#include <linux/rwsem.h>

#include "symbols.h"

/*
 * The list changes under both kft_config_lock and kft_images_lock; either is
 * enough to read it. The kernel is first, and modules follow as they came.
 */
extern struct list_head kft_images;
extern struct rw_semaphore kft_images_lock;

/* Changes whenever a file under names/ does. Each block carries its value. */
extern atomic_t kft_names_generation;

/* The first loaded image after @node of the list, or NULL. */
struct kft_image *kft_loaded_image_after(const struct list_head *node);

#define kft_for_each_loaded_image(image) \
	for (image = kft_kernel_image(); image; image = kft_loaded_image_after(&image->node))

static inline struct kft_image *kft_kernel_image(void)
{
	return list_first_entry(&kft_images, struct kft_image, node);
}

/* The kernel's function with exactly this name, and not a clone or a cold part of it; or NULL. */
static inline struct kft_symbol *kft_kernel_function(const char *name)
{
	return kft_symbol_named(kft_kernel_image(), name, strlen(name));
}

int kft_images_init(void);
void kft_images_exit(void);

/*
 * Adds the image of @module, or of the kernel for NULL. The module must stay loaded during the
 * call. If @coming it must be in its COMING notifier, and otherwise initialised.
 */
struct kft_image *kft_image_add(struct module *module, bool coming);
struct kft_image *kft_image_of(const struct module *module);

/* These note when the image's init text, or all its text, was freed. Its names stay. */
void kft_image_init_freed(struct kft_image *image);
void kft_image_unloaded(struct kft_image *image);

/* Frees the oldest unloaded images if they take too much. No site may point to them. */
void kft_images_trim(void);

/*
 * Returns the name of the symbol that held @address at time @ns, or NULL. *@start becomes the
 * start of its function, even if the symbol is a cold part. Needs kft_config_lock or
 * kft_images_lock.
 */
const char *kft_function_at(unsigned long address, u64 ns, u64 *start);

/* For a crash: no image is freed from now on, so that kft_function_at() needs no lock. */
void kft_images_pin(void);

#endif /* KFT_SYMBOLS_IMAGES_H */
