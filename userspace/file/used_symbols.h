/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the symbols that a recording uses, so that it stores only those, and counts their events.
 */
#ifndef FILE_USED_SYMBOLS_H
#define FILE_USED_SYMBOLS_H

#include "base/bytes.h"
#include "base/map.h"
#include "kmod/lib/decode.h"
#include "symbols/symbols.h"

struct func_count {
	char *name;		/* "name" or "name [module]", as in the functions file */
	u64 calls;
	u64 events;
};

/* Answers for one address at a time. Its implementation embeds this. */
struct name_finder {
	/* Gives the text of names/at for @address, or NULL after a message. */
	char *(*at)(struct name_finder *self, u64 address);
	void (*release)(struct name_finder *self);
};

/* Starts zeroed. It needs either @finder, or all names of the kernel and the modules. */
struct used_symbols {
	struct name_finder *finder;	/* owned */
	struct symbols *kernel;	/* with @finder, its last answer, which may be a module's */
	struct symbols *modules;	/* with @finder, the images without their functions */
	u64 asked;		/* the address of that answer, or 0 */
	struct map addresses;	/* those looked up since the modules changed */
	struct map stored;	/* the symbols that are in @names or in the file: see key_of() */
	struct map functions;	/* struct func_count, by address */
	struct func_count **counts;
	size_t nr_counts;
	void *by_name;		/* the same counts, for tsearch() */
	struct bytes names;	/* lines for the next CHUNK_NAMES; the caller empties it */
};

/* Each takes over the text of a names file. */
void used_symbols_set_kernel(struct used_symbols *used, char *text);
void used_symbols_set_modules(struct used_symbols *used, char *text);

/* Makes @kernel and @modules hold the functions at @address, with those of the same name. */
void used_symbols_look_up(struct used_symbols *used, u64 address);

/* Adds the function at @address to the symbols that are stored. */
void used_symbols_add_address(struct used_symbols *used, u64 address);

void used_symbols_add(struct used_symbols *used, const struct kft_event *event);

/*
 * Sorts the counts, the most events first. It also lists the modules once more, for a reader that
 * has lost an earlier list. No event may be added afterwards.
 */
void used_symbols_close(struct used_symbols *used);

u64 used_symbols_calls(const struct used_symbols *used, const char *name);

void used_symbols_free(struct used_symbols *used);

#endif /* FILE_USED_SYMBOLS_H */
