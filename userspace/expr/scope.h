/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds what a name in an expression stands for. Each function that takes @error returns 0, or
 * -EINVAL with the reason but no position.
 */
#ifndef EXPR_SCOPE_H
#define EXPR_SCOPE_H

#include "expr/operand.h"
#include "kmod/lib/layout.h"

/* A name as it was written: NAME, or OWNER::NAME, where the owner is a module or "vmlinux". */
struct name {
	char owner[KFT_VALUE_NAME_MAX + 1];
	char text[KFT_VALUE_NAME_MAX + 1];
};

struct known;

/* The names of one function. Any of the pointers may be NULL. */
struct scope {
	struct unit *types;		/* those of @image, or failing that the kernel's */
	const struct prototype *prototype;
	const struct signature *signature;
	bool at_return;
	/* "$argN" is parameter N; without a signature, it is argument register N. */
	bool numbered_arguments;
	struct typedb *typedb;
	const char *image;		/* the function's; without it, no address is looked up */
	/*
	 * The expression may have been meant for other functions, with other parameters. A static
	 * variable, whose name may be as common as a parameter's, then needs its owner.
	 */
	bool shared;
	/*
	 * Set for an expression that is evaluated at once, and not by the module. It is asked for
	 * each name first, and returns 1 if it has filled in @operand, 0 if not, or -EINVAL.
	 */
	int (*find_captured)(const struct scope *scope, const struct name *name,
			     struct operand *operand, struct kft_parse_error *error);
	/* Set, and nothing else, for an expression on a recorded call. See expr/known.h. */
	struct known *known;
};

/* The scope of a function of @image at its entry. */
struct scope scope_of(struct typedb *typedb, const char *image, const struct prototype *prototype,
		      const struct signature *signature);

/* Whether @name is a parameter, a register or the result. */
bool scope_has_parameter(const struct scope *scope, const char *name);

/* If the value is compared with an operand, that is @compared, whose enum is searched too. */
int scope_find_value(const struct scope *scope, const struct name *name,
		     const struct operand *compared, struct operand *operand,
		     struct kft_parse_error *error);

/* Sets the @type and @types of @operand. @name->text is "struct x", a typedef or the like. */
int scope_find_type(const struct scope *scope, const struct name *name, struct operand *operand,
		    struct kft_parse_error *error);

/* The types of @name's owner; without one, @scope's own. NULL if there are none. */
struct unit *scope_types(const struct scope *scope, const struct name *name);
struct unit *scope_kernel_types(const struct scope *scope);

/* In globals.c. Returns 1 for a variable, 0 if there is none, or -EINVAL. */
int scope_find_global(const struct scope *scope, const struct name *name, bool or_function,
		      struct operand *operand, struct kft_parse_error *error);

/* The type of a global that the debug info does not describe. Only its address is of use. */
extern const struct type untyped_global;

#endif /* EXPR_SCOPE_H */
