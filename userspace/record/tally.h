/* SPDX-License-Identifier: GPL-2.0 */
/* For "top --by": consumes the rings, and counts their calls by function and by value. */
#ifndef RECORD_TALLY_H
#define RECORD_TALLY_H

#include "calls/groups.h"

/* So many calls of a function had one value. */
struct tallied {
	const char *func;
	const char *module;	/* NULL for the kernel itself */
	const char *value;	/* a group's text; NULL if no --by is about this function */
	u64 calls;
};

/* The user fills in the first three fields, and zeroes the rest. */
struct tally {
	struct grouping grouping;
	bool at_exit;		/* the values are in the exits, which need no entry then */
	void (*add)(struct tally *tally, const struct tallied *counted);

	u64 lost;		/* events; the user may reset this */
	struct drain *drain;
	struct source *source;	/* it has only names and types */
	struct map decoders;	/* by CPU */
	struct ordered_map funcs;	/* by address */
	size_t nr_groups;
	u32 names;		/* the version of the module's names that @source has */
	bool has_names;
};

/* Becomes the consumer of the rings. @typedb must last until tally_close(). */
int tally_open(struct tally *tally, struct typedb *typedb);

/* Counts the events that have arrived, but takes no more once it is @until_ns. */
int tally_read(struct tally *tally, u64 until_ns);

/* Call this once tracing is off. It counts all that is left. */
int tally_read_rest(struct tally *tally);

/* Gives @add what has been counted since it last got anything. */
void tally_flush(struct tally *tally);

/* Returns -1 if a ring could not be read, or if no call had the values. */
int tally_close(struct tally *tally);

#endif /* RECORD_TALLY_H */
