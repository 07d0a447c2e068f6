/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions a recording mentions, so that it stores those names alone, and how often. */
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

/* Starts zeroed. */
struct used_symbols {
	struct symbols *kernel, *modules;
	struct map addresses;	/* those looked up since the modules changed */
	struct map stored;	/* the symbols that are in @names or in the file */
	struct map functions;	/* address to count */
	struct func_count **counts;
	size_t nr_counts;
	struct bytes names;	/* lines for the next CHUNK_NAMES; the caller empties it */
};

/* Each takes over the text of a names file. */
void used_symbols_set_kernel(struct used_symbols *used, char *text);
void used_symbols_set_modules(struct used_symbols *used, char *text);

/* Has the name of the function at @address stored. */
void used_symbols_add_address(struct used_symbols *used, u64 address);

void used_symbols_add(struct used_symbols *used, const struct kft_event *event);

/*
 * Sorts the counts and joins those of one name. It also lists the modules once
 * more, for a reader that has lost an earlier list. No event may come after it.
 */
void used_symbols_close(struct used_symbols *used);

/* After used_symbols_close(). */
u64 used_symbols_calls(const struct used_symbols *used, const char *name);

void used_symbols_free(struct used_symbols *used);

#endif /* FILE_USED_SYMBOLS_H */
