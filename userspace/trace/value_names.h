/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a trace needs, beside types, to show numbers by name: the symbols that pointers point to,
 * the bits of gfp_t, and ioctl commands. For the running kernel these are looked up on first use.
 * A recorder stores what was looked up, and a reader loads that.
 */
#ifndef TRACE_VALUE_NAMES_H
#define TRACE_VALUE_NAMES_H

#include "trace/flags.h"
#include "trace/ioctls.h"
#include "trace/pointees.h"

/* The running system. Its implementation embeds this. */
struct live_names {
	/* Gives the text of names/values for @address, or unasked for 0. NULL if there is none. */
	char *(*ask)(struct live_names *self, u64 address);
	void (*release)(struct live_names *self);
	const char *ioctls;		/* those of the system's headers, for ioctls_add() */
};

/* Starts zeroed. */
struct value_names {
	struct live_names *live;	/* owned; NULL in a reader */
	struct pointees pointees;
	struct ioctls ioctls;
	struct enumerator *gfp;
	size_t nr_gfp;
	struct map external;		/* the ids of the modules from outside the kernel's tree */
	bool damaged;			/* @external may lack some */
	bool listed;			/* the module's list was read since its names changed */
	bool has_system_ioctls;

	/* The contents of the next CHUNK_POINTEES and CHUNK_CONSTANTS. A recorder empties them. */
	struct bytes new_pointees, new_constants;
};

/* Reads the module's list unless that is up to date. It must precede the look-ups below. */
void value_names_prepare(struct value_names *names);

/* Call this when the modules have changed. */
static inline void value_names_outdate(struct value_names *names)
{
	names->listed = false;
}

/* Adds the lines of a CHUNK_CONSTANTS, and changes @text. Returns false if one is bad. */
bool value_names_load(struct value_names *names, char *text);

/* Each of these looks a value up in the running system, so that it is stored. */
void value_names_use_address(struct value_names *names, u64 address);
void value_names_use_command(struct value_names *names, u32 number);

/* Each of these returns a name, which it may put together in @text, or NULL. */
const char *value_names_pointer(struct value_names *names, char text[VALUE_NAME_MAX], u64 address,
				u64 ns);
const char *value_names_command(struct value_names *names, char text[VALUE_NAME_MAX], u64 number,
				struct ioctl_call call);

/* @type is that of the integer @number, with its typedefs. */
const char *value_names_gfp(const struct value_names *names, char text[VALUE_NAME_MAX],
			    const struct type *type, u64 number);

void value_names_free(struct value_names *names);

#endif /* TRACE_VALUE_NAMES_H */
