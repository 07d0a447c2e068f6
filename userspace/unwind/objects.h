/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs and libraries that user stacks lead through. Each is read once, and is placed in
 * one imaginary address space that serves all processes, so a new process costs nothing.
 */
#ifndef UNWIND_OBJECTS_H
#define UNWIND_OBJECTS_H

#include <elfutils/libdwfl.h>

#include "base/map.h"
#include "uapi/kftrace.h"

/* Does what KFT_OPEN_USER_FILE does. Returns the descriptor, or a negative errno. */
typedef int open_user_file_fn(struct kft_user_file *file);

/* Set @open_file, and zero the rest. */
struct user_objects {
	open_user_file_fn *open_file;
	Dwfl *dwfl;		/* of the imaginary address space */
	struct map by_number;	/* those that could not be read too */
	struct user_object **placed;
	size_t nr_placed;
	struct map places;	/* by address */
};

/* What is known of the code at one address. */
struct user_place {
	u32 id;
	char *func;		/* demangled, or NULL */
	const char *object;
	u64 offset;
	bool has_cfi;
	bool is_outermost;	/* it has no caller */
	bool is_signal_frame;	/* its "caller" was interrupted */
};

/* Returns the imaginary address for @address in @map, or 0 if its file cannot be read. */
u64 objects_translate(struct user_objects *objects, const struct kft_user_map *map, u64 address);

/* Returns NULL unless @address is such an address. @is_return says that it follows a call. */
const struct user_place *objects_place(struct user_objects *objects, u64 address, bool is_return);

void objects_free(struct user_objects *objects);

#endif /* UNWIND_OBJECTS_H */
