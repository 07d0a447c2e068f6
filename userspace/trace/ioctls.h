/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which parameters are ioctl commands, and which name a command has in a function. */
#ifndef TRACE_IOCTLS_H
#define TRACE_IOCTLS_H

#include "base/map.h"
#include "base/memory.h"
#include "symbols/symbols.h"
#include "types/signature.h"

#define IOCTL_TEXT_MAX	32

enum ioctl_role {
	IOCTL_NEVER,
	IOCTL_PERHAPS,		/* a "cmd" of a function that may be a handler's helper */
	IOCTL_ALWAYS,
};

struct ioctl_name {
	struct ioctl_name *next;	/* of the same number */
	const char *name;
	const char *module;		/* the one that implements it, or NULL if that is unknown */
	u32 number;
	bool from_user;			/* and not from the system's headers */
	bool stored;			/* in the recording that is being written */
};

/* Starts zeroed. */
struct ioctls {
	struct map by_number;
	struct pool pool;
};

/* A call that has a command. */
struct ioctl_call {
	const struct symbol *function;
	const struct symbols *symbols;	/* they say which modules there are */
	enum ioctl_role role;
	bool external;			/* its module may be from outside the kernel's tree */
};

enum ioctl_role ioctl_role(const struct symbol *function, const struct slot *parameter);

/* Adds the lines "NUMBER NAME [MODULE]" of @text. Returns 0, or the first bad line's number. */
size_t ioctls_add(struct ioctls *ioctls, const char *text, bool from_user);

bool ioctls_is_module_name(const char *text);

/* Returns the one name that @number has in @call, or NULL if it has none or several. */
const char *ioctls_name(const struct ioctls *ioctls, u32 number, const struct ioctl_call *call);

/* Spells @number as "_IOWR('d', 0xa2, 104)". Returns NULL if it was not made by such a macro. */
const char *ioctl_spell(char text[IOCTL_TEXT_MAX], u32 number);

void ioctls_free(struct ioctls *ioctls);

#endif /* TRACE_IOCTLS_H */
