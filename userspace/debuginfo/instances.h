/* SPDX-License-Identifier: GPL-2.0 */
/* The instances of each function according to DWARF: its own code, and its inlined copies. */
#ifndef DEBUGINFO_INSTANCES_H
#define DEBUGINFO_INSTANCES_H

#include "debuginfo/binary.h"

/* One copy of a function's code. */
struct instance {
	const char *name;		/* as in the source */
	const char *inlined_into;	/* the function that it was inlined into, or NULL */
	const struct binary *binary;
	Dwarf_Die die;
};

/* Visits nothing if @binary has no DWARF. The names last as long as @binary. */
void instances_walk(struct binary *binary, void (*visit)(struct instance *instance, void *context),
		    void *context);

/* The same for only the compilation unit of the function at @address, from binary_function(). */
void instances_walk_unit(struct binary *binary, Dwarf_Addr address,
			 void (*visit)(struct instance *instance, void *context), void *context);

/* Does what dwarf_decl_file() does, which aborts on split DWARF in some versions of libdw. */
const char *declaring_file(Dwarf_Die *die);

/* Whether the path of the instance's source file is @file, or ends with a slash and @file. */
bool instance_is_from(struct instance *instance, const char *file);

/* Gives the entry address of an instance that is not inlined, as binary_function() would. */
bool instance_address(struct instance *instance, Dwarf_Addr *address);

enum instance_mcount { MCOUNT_UNKNOWN, MCOUNT_ON, MCOUNT_OFF };

/* Whether the instance's file was compiled with -pg or the like. Only GCC records its flags. */
enum instance_mcount instance_mcount(struct instance *instance);

#endif /* DEBUGINFO_INSTANCES_H */
