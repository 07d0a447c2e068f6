/* SPDX-License-Identifier: GPL-2.0 */
/* One image's table of functions: filling it, searching it, finding their sites. */
#ifndef KFT_SYMBOLS_H
#define KFT_SYMBOLS_H

#include "images.h"

/* After either, failed or not, the image needs kft_symbols_free(). */
int kft_symbols_of_kernel(struct kft_image *image);
int kft_symbols_of_module(struct kft_image *image, struct module *module, bool coming);
void kft_symbols_free(struct kft_image *image);
size_t kft_symbols_bytes(const struct kft_image *image);

const struct kft_symbol *kft_symbol_at(const struct kft_image *image, unsigned long address);

/* A symbol whose name is the first @size bytes of @name, which end before a dot or with it. */
struct kft_symbol *kft_symbol_named(const struct kft_image *image, const char *name, size_t size);

/* The kernel's function of just this name: never a clone of it, nor a piece such as .cold. */
static inline struct kft_symbol *kft_kernel_function(const char *name)
{
	return kft_symbol_named(kft_kernel_image(), name, strlen(name));
}

/*
 * The next loaded symbol after @last (NULL at first) that a pattern's @name matches.
 * Clones and pieces match too.
 */
struct kft_symbol *kft_symbol_match(const struct kft_image *image, const char *name,
				    struct kft_symbol *last);

/*
 * How far into a loaded function ftrace's hook is; -ENOENT if it has none, or
 * another error. Needs kft_config_lock.
 */
int kft_symbol_site(struct kft_symbol *symbol);

struct kft_variable {
	const char *name;
	unsigned int count;	/* of those found */
	unsigned long address;	/* of the last */
	unsigned long size;
};

/* Searches a loaded image's data, of which no copy is kept. Needs kft_config_lock. */
void kft_variable_find(const struct kft_image *image, struct kft_variable *variable);

/* Frees what kft_symbol_site() keeps. */
void kft_symbols_exit(void);

u32 kft_name_hash(const char *name);

#endif /* KFT_SYMBOLS_H */
