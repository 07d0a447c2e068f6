/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions of the kernel and of each module, as our own copy: the kernel
 * exports no way to list them, and forgets a module's when it goes.
 */
#ifndef KFT_IMAGES_H
#define KFT_IMAGES_H

#include <linux/module.h>
#include <linux/rwsem.h>

#include "lib/pattern.h"

struct kft_symbol {
	unsigned long address;
	u32 size;
	u32 name;		/* offset in the image's names */
	u32 next;		/* 1 + the index of the next symbol in its hash chain */
	u8 site;		/* private to symbols.c */
	bool init;		/* in the text that is freed after loading */
	u64 calls;		/* see counts.h */

	/* What kft_resolve() found, for the table that is being built. */
	u16 marks;
	u32 triggers;
	const struct kft_recipe *recipes[2];	/* from filter and from roots */
};

struct kft_image {
	struct list_head node;
	const struct module *module;	/* only compared; NULL for the kernel and once gone */
	char name[KFT_MODULE_MAX];
	u8 build_id[BUILD_ID_SIZE_MAX];
	u8 build_id_size;
	u32 id;
	u64 loaded_ns, init_freed_ns, unloaded_ns;

	struct kft_symbol *symbols;	/* by address; of aliases, the one to show is first */
	u32 count, room;
	char *names;
	u32 names_size, names_room;
	u32 *chains;			/* by the hash of a name without its clone suffix */
	u32 chain_bits;
};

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

#define kft_for_each_symbol(symbol, image) \
	for (symbol = (image)->symbols; symbol < (image)->symbols + (image)->count; symbol++)

static inline struct kft_image *kft_kernel_image(void)
{
	return list_first_entry(&kft_images, struct kft_image, node);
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

static inline const char *kft_symbol_name(const struct kft_image *image,
					  const struct kft_symbol *symbol)
{
	return image->names + symbol->name;
}

static inline bool kft_symbol_is_loaded(const struct kft_image *image,
					const struct kft_symbol *symbol)
{
	return !image->unloaded_ns && !(symbol->init && image->init_freed_ns);
}

#endif /* KFT_IMAGES_H */
