/* SPDX-License-Identifier: GPL-2.0 */
/* The instances of each function according to DWARF: its own code, and its inlined copies. */
#ifndef DEBUGINFO_INLINE_RANGES_H
#define DEBUGINFO_INLINE_RANGES_H

#include "debuginfo/binary.h"

/* One copy of a function's code. */
struct body {
	const char *name;	/* as in the source */
	const char *host;	/* the function that it was inlined into, or NULL */
	const struct binary *binary;
	Dwarf_Die die;
};

/* Visits nothing if @binary has no DWARF. The names last as long as @binary. */
void bodies_walk(struct binary *binary, void (*visit)(struct body *body, void *context),
		 void *context);

/* Whether the path of the instance's source file is @file, or ends with a slash and @file. */
bool body_is_from(struct body *body, const char *file);

/* Gives the entry address of an instance that is not inlined, as binary_function() would. */
bool body_address(struct body *body, Dwarf_Addr *address);

enum body_hooks { HOOKS_UNKNOWN, HOOKS_ON, HOOKS_OFF };

/* Whether the instance's file was compiled with -pg or the like. Only GCC records its flags. */
enum body_hooks body_hooks(struct body *body);

#endif /* DEBUGINFO_INLINE_RANGES_H */
