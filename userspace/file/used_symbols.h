/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions a recording mentions, so that it stores those names alone, and how often. */
#ifndef FILE_USED_SYMBOLS_H
#define FILE_USED_SYMBOLS_H

#include "base/bytes.h"
#include "base/map.h"
#include "kmod/lib/decode.h"
#include "symbols/symbols.h"

struct tally {
	char *name;		/* "name" or "name [module]", as in the functions file */
	u64 calls;
	u64 events;
};

/* Starts zeroed. */
struct census {
	struct symbols *kernel, *modules;
	struct map addresses;	/* those looked up since the modules changed */
	struct map stored;	/* the symbols that are in @names or in the file */
	struct map functions;	/* address to tally */
	struct tally **tallies;
	size_t nr_tallies;
	struct bytes names;	/* lines for the next CHUNK_NAMES; the caller empties it */
};

/* Each takes over the text of a names file. */
void census_set_kernel(struct census *census, char *text);
void census_set_modules(struct census *census, char *text);

/* Has the name of the function at @address stored. */
void census_mention(struct census *census, u64 address);

void census_add(struct census *census, const struct kft_event *event);

/*
 * Sorts the tallies and joins those of one name. It also lists the modules once
 * more, for a reader that has lost an earlier list. No event may come after it.
 */
void census_close(struct census *census);

/* After census_close(). */
u64 census_calls(const struct census *census, const char *name);

void census_free(struct census *census);

#endif /* FILE_USED_SYMBOLS_H */
