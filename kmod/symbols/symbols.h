/* SPDX-License-Identifier: GPL-2.0 */
/* The table of one image's functions: filling it, searching it, and finding their ftrace sites. */
#ifndef KFT_SYMBOLS_SYMBOLS_H
#define KFT_SYMBOLS_SYMBOLS_H

#include <linux/module.h>
#include <linux/seq_file.h>

#include "lib/pattern.h"

struct kft_symbol {
	unsigned long address;
	u32 size;
	u32 name;		/* offset in the image's names */
	u32 next;		/* 1 + the index of the next symbol in its hash chain */
	u8 site;		/* the cached result of kft_symbol_site() */
	bool init;		/* in the text that is freed after loading */
	u64 calls;		/* counted under options/count: see config/counts.h */

	/* What kft_resolve() found, for the table that is being built. */
	u16 matches;		/* KFT_MATCH_* */
	u32 triggers;		/* a bit for each trigger on this function */
	const struct kft_fetch_prog *progs[2];	/* from filter and from roots */
};

/* A variable of a module. */
struct kft_object {
	unsigned long address;
	u32 size;
	u32 name : 31;		/* offset in the image's names */
	u32 init : 1;
};

struct kft_extent {
	unsigned long start, end;	/* both are 0 if it is empty */
};

/* The kernel, or one load of a module. */
struct kft_image {
	struct list_head node;
	const struct module *module;	/* NULL for the kernel, and once it is unloaded */
	char name[KFT_MODULE_MAX];
	u8 build_id[BUILD_ID_SIZE_MAX];
	u8 build_id_size;
	u32 id;				/* 0 for the kernel */
	u64 loaded_ns, init_freed_ns, unloaded_ns;	/* each is 0 if it has not been seen */

	struct kft_symbol *symbols;	/* by address; of aliases, the one to show is first */
	u32 count, room;
	char *names;
	u32 names_size, names_room;
	u32 *chains;			/* by the hash of a name without its clone suffix */
	u32 chain_bits;

	struct kft_object *objects;	/* in no order; the kernel's are not copied */
	u32 nr_objects, objects_room;
	struct kft_extent ranges[4];	/* around functions, variables, and the init ones of each */
	bool external;			/* a module that was built outside the kernel's tree */
};

#define kft_for_each_symbol(symbol, image) \
	for (symbol = (image)->symbols; symbol < (image)->symbols + (image)->count; symbol++)

static inline const char *kft_symbol_name(const struct kft_image *image,
					  const struct kft_symbol *symbol)
{
	return image->names + symbol->name;
}

/* Prints "name", or "name [module]". */
static inline void kft_symbol_show(struct seq_file *out, const struct kft_image *image,
				   const struct kft_symbol *symbol)
{
	seq_puts(out, kft_symbol_name(image, symbol));
	if (image->id)
		seq_printf(out, " [%s]", image->name);
}

static inline bool kft_symbol_is_loaded(const struct kft_image *image,
					const struct kft_symbol *symbol)
{
	return !image->unloaded_ns && !(symbol->init && image->init_freed_ns);
}

/* These two fill the table. Even if they fail, the image needs kft_symbols_free(). */
int kft_symbols_of_kernel(struct kft_image *image);
int kft_symbols_of_module(struct kft_image *image, struct module *module, bool coming);
void kft_symbols_free(struct kft_image *image);
size_t kft_symbols_bytes(const struct kft_image *image);

const struct kft_symbol *kft_symbol_at(const struct kft_image *image, unsigned long address);

/*
 * Returns the symbol whose name is the first @size bytes of @name, or NULL. Those bytes must be
 * all of @name, or be followed by a dot.
 */
struct kft_symbol *kft_symbol_named(const struct kft_image *image, const char *name, size_t size);

/*
 * Returns the next symbol, by address, whose name equals @name apart from any clone suffixes, or
 * NULL. @last is the previous result, and NULL at first. The symbol need not be loaded.
 */
const struct kft_symbol *kft_symbol_relative(const struct kft_image *image, const char *name,
					     const struct kft_symbol *last);

/*
 * Returns the next loaded symbol that a pattern's @name matches, or NULL. @last is the previous
 * result, and NULL at first. Clones and cold parts match too.
 */
struct kft_symbol *kft_symbol_match(const struct kft_image *image, const char *name,
				    struct kft_symbol *last);

/*
 * Returns the offset of the ftrace site in a loaded function, -ENOENT if it has no site or
 * @symbol is NULL, or another error. Needs kft_config_lock.
 */
int kft_symbol_site(struct kft_symbol *symbol);

#define KFT_SYMBOL_NO_SITE	0xff	/* in kft_symbol.site */

/* False only if kft_symbol_site() has already found none. */
static inline bool kft_symbol_may_have_site(const struct kft_symbol *symbol)
{
	return symbol->site != KFT_SYMBOL_NO_SITE;
}

struct kft_variable {
	const char *name;
	unsigned int count;	/* how many variables have this name */
	unsigned long address;	/* of the last one found */
	unsigned long size;
};

/*
 * Looks up @variable->name in a loaded image. The image holds only functions, so this searches
 * the kernel's own tables. Needs kft_config_lock.
 */
void kft_variable_find(const struct kft_image *image, struct kft_variable *variable);

/* Frees what kft_symbol_site() keeps. */
void kft_symbols_exit(void);

/* Hashes @name without any clone suffix, so that a clone hashes as its original does. */
u32 kft_name_hash(const char *name);

#endif /* KFT_SYMBOLS_SYMBOLS_H */
