/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions of the kernel and of each module, as our own copy: the kernel
 * exports no way to list them, and forgets a module's when it goes.
 */
#ifndef KFT_IMAGES_H
#define KFT_IMAGES_H

#include <linux/rwsem.h>

#include "symbols.h"

/*
 * The list changes under both kft_config_lock and kft_images_lock; either is
 * enough to read it. The kernel is first, and modules follow as they came.
 */
extern struct list_head kft_images;
extern struct rw_semaphore kft_images_lock;

/* Changes whenever names do. */
extern atomic_t kft_names_generation;

/* The first loaded image after @node of the list, or NULL. */
struct kft_image *kft_loaded_image_after(const struct list_head *node);

#define kft_for_each_loaded_image(image) \
	for (image = kft_kernel_image(); image; image = kft_loaded_image_after(&image->node))

static inline struct kft_image *kft_kernel_image(void)
{
	return list_first_entry(&kft_images, struct kft_image, node);
}

/* The kernel's function of just this name: never a clone of it, nor a piece such as .cold. */
static inline struct kft_symbol *kft_kernel_function(const char *name)
{
	return kft_symbol_named(kft_kernel_image(), name, strlen(name));
}

int kft_images_init(void);
void kft_images_exit(void);

/* @module must stay for the call, and be in its COMING notifier or else initialised. */
struct kft_image *kft_image_add(struct module *module, bool coming);
struct kft_image *kft_image_of(const struct module *module);
void kft_image_init_freed(struct kft_image *image);
void kft_image_unloaded(struct kft_image *image);

/* Frees the oldest unloaded images if they take too much. No site may point to them. */
void kft_images_trim(void);

/*
 * The name of the symbol that held @address at @ns, or NULL. @start is that of its
 * function, even if the symbol is a cold part. Needs either lock.
 */
const char *kft_function_at(unsigned long address, u64 ns, u64 *start);

/* For a crash: no image is freed from now on, so that kft_function_at() needs no lock. */
void kft_images_keep(void);

#endif /* KFT_IMAGES_H */
