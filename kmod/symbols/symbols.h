/* SPDX-License-Identifier: GPL-2.0 */
/* One image's table of functions: filling it, searching it, finding their sites. */
#ifndef KFT_SYMBOLS_H
#define KFT_SYMBOLS_H

#include <linux/module.h>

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
	u16 matches;
	u32 triggers;
	const struct kft_fetch_prog *progs[2];	/* from filter and from roots */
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

#define kft_for_each_symbol(symbol, image) \
	for (symbol = (image)->symbols; symbol < (image)->symbols + (image)->count; symbol++)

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

/* After either, failed or not, the image needs kft_symbols_free(). */
int kft_symbols_of_kernel(struct kft_image *image);
int kft_symbols_of_module(struct kft_image *image, struct module *module, bool coming);
void kft_symbols_free(struct kft_image *image);
size_t kft_symbols_bytes(const struct kft_image *image);

const struct kft_symbol *kft_symbol_at(const struct kft_image *image, unsigned long address);

/* A symbol whose name is the first @size bytes of @name, which end before a dot or with it. */
struct kft_symbol *kft_symbol_named(const struct kft_image *image, const char *name, size_t size);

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
