/* SPDX-License-Identifier: GPL-2.0 */
/* The symbol table of a trace. Modules come and go, so a lookup takes an address and a time. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "kmod/lib/pattern.h"

#define SYMBOLS_CACHE_BITS	13
#define FOR_EVER		(~0ULL)

/* A function. Its names are printable ASCII with no quote or backslash, and need no escaping. */
struct symbol {
	u64 address;
	u64 size;
	const char *name;	/* of the function, even if this is only its cold part */
	const char *cold;	/* for a cold part, the rest of its symbol after a dot; else NULL */
	const struct image *image;
	u16 name_size;		/* less than KFT_NAME_MAX */
	bool init;
	bool is_data;		/* a variable, which only a table of pointees has */
};

/* The kernel, or one load of a module. */
struct image {
	u64 id;			/* 0 for the kernel */
	const char *name;
	const char *build_id;	/* NULL if unknown */
	u64 loaded_ns;
	u64 init_freed_ns;	/* this and @unloaded_ns are FOR_EVER until they happen */
	u64 unloaded_ns;
	struct symbol *symbols;	/* in address order */
	size_t nr_symbols;
	bool unsorted;		/* only while names are being added */
	u16 name_size;		/* less than KFT_NAME_MAX */
};

/* A cached lookup, which is valid from @from_ns until just before @until_ns. */
struct symbol_answer {
	u64 address;
	u64 from_ns;
	u64 until_ns;
	const struct symbol *symbol;
};

struct symbols {
	struct image **images;
	size_t nr_images;
	char **texts;		/* what the names point into */
	size_t nr_texts;
	struct symbol_answer cache[1 << SYMBOLS_CACHE_BITS];
};

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/*
 * Adds the images of a names file (see uapi/kftrace.h) and takes over @text.
 * An image that is listed again takes the new times and gains the new functions.
 * Returns 0, or the number of the first bad line; the lines before it count.
 */
size_t symbols_add(struct symbols *symbols, char *text);

/*
 * The first drops all images, the second does as symbols_add(), and the third does both. They do
 * not clear the large cache, so they are only for a table that symbols_find() is never used on.
 */
void symbols_empty(struct symbols *symbols);
size_t symbols_extend(struct symbols *symbols, char *text);
size_t symbols_replace(struct symbols *symbols, char *text);

/* The function of @image that holds @address, whatever the time; or NULL. */
const struct symbol *image_search(const struct image *image, u64 address);

/* Iterates over the functions that the cold part @part may belong to. @last is NULL at first. */
const struct symbol *symbol_owner(const struct symbol *part, const struct symbol *last);

/* The name that the linker knows, with the suffix of a cold part. The caller frees it. */
char *symbol_linked_name(const struct symbol *symbol);

void symbols_search(const struct symbols *symbols, u64 address, u64 ns,
		    struct symbol_answer *lookup);

/* Returns NULL if no function held @address at @ns. */
static inline const struct symbol *symbols_find(struct symbols *symbols, u64 address, u64 ns)
{
	u64 slot = address * 0x9e3779b97f4a7c15ULL >> (64 - SYMBOLS_CACHE_BITS);
	struct symbol_answer *lookup = &symbols->cache[slot];

	if (lookup->address != address || ns < lookup->from_ns || ns >= lookup->until_ns)
		symbols_search(symbols, address, ns, lookup);
	return lookup->symbol;
}

/* Looks up a return address. After a call that ends a function, it lies in the next function. */
static inline const struct symbol *symbols_find_caller(struct symbols *symbols, u64 address, u64 ns)
{
	return symbols_find(symbols, address - 1, ns);
}

#endif /* SYMBOLS_SYMBOLS_H */
