/* SPDX-License-Identifier: GPL-2.0 */
/* C types and prototypes, the same whether they came from BTF, DWARF or a recording. */
#ifndef TYPES_TYPE_H
#define TYPES_TYPE_H

#include "kmod/lib/portable.h"

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER,
	TYPE_BOOL,
	TYPE_FLOAT,
	TYPE_ENUM,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_FUNCTION,		/* only ever pointed to */
	TYPE_TYPEDEF,
	TYPE_CONST,		/* other qualifiers are dropped */
	TYPE_OPAQUE,		/* declared, but not defined */
};

struct member {
	const char *name;	/* NULL if anonymous */
	const struct type *type;
	u64 bit_offset;
	u32 bit_size;		/* 0 unless it is a bit-field */
};

struct enumerator {
	const char *name;
	u64 value;		/* sign-extended if the enum is signed */
};

/* A type is owned by the reader that made it, and is freed with that reader. */
struct type {
	enum type_kind kind;
	const char *name;	/* without "struct"; NULL if it has none */
	u64 size;		/* for every kind that has one, typedefs included */
	u32 align;		/* as the calling convention sees it */
	bool is_signed;
	bool is_char;
	bool is_user;		/* a pointer that is known to be __user */
	bool is_percpu;		/* a pointer that is known to be __percpu */
	bool overpadded;	/* the padding suggests an alignment of 16 that @align lacks */
	u64 count;		/* of elements, members or enumerators */
	const struct member *members;
	const struct enumerator *enumerators;
	/*
	 * The type that a typedef, const, array or pointer refers to. A pointer may leave it to
	 * @load, on first use, or one prototype would pull in all the kernel's types.
	 */
	const struct type *target;
	const struct type *(*load)(const struct type *pointer);
};

static inline const struct type *type_target(const struct type *type)
{
	return type->target || !type->load ? type->target : type->load(type);
}

/* @type without its typedefs and qualifiers. */
static inline const struct type *type_plain(const struct type *type)
{
	while (type->kind == TYPE_TYPEDEF || type->kind == TYPE_CONST)
		type = type->target;
	return type;
}

/* Whether @type is "char", which holds text, unlike u8 or s8. */
static inline bool type_is_plain_char(const struct type *type)
{
	type = type_plain(type);
	return type->kind == TYPE_INTEGER && type->name && !strcmp(type->name, "char");
}

static inline bool type_is_scalar(const struct type *type)
{
	enum type_kind kind = type_plain(type)->kind;

	return (kind == TYPE_INTEGER || kind == TYPE_BOOL || kind == TYPE_ENUM ||
		kind == TYPE_POINTER) && type->size && type->size <= 8;
}

/*
 * GCC describes a typedef with the attribute transparent_union as one of a union with no members.
 * A value of it is passed like the first member, so the readers put a pointer or number there.
 */
static inline bool type_is_transparent_union(const struct type *type)
{
	return type->kind == TYPE_UNION && !type->count && (type->size == 4 || type->size == 8);
}

enum architecture {
	ARCH_X86_64,
	ARCH_ARM64,
};

#ifdef __aarch64__
#define HOST_ARCHITECTURE	ARCH_ARM64
#else
#define HOST_ARCHITECTURE	ARCH_X86_64
#endif

/* Where DWARF says that part of a parameter is at the function's first instruction. */
struct location {
	enum {
		LOCATION_REGISTER,	/* @number is DWARF's register number */
		LOCATION_STACK,		/* @number is the byte offset from the CFA */
		LOCATION_CONSTANT,	/* @number is the value */
		LOCATION_SAVED,		/* @number is the offset in a system call's pt_regs */
	} kind;
	u64 number;
	u32 offset, size;	/* of the part, in the parameter */
};

struct parameter {
	const char *name;	/* NULL if it has none */
	const struct type *type;
	/*
	 * Set only in a clone, where a parameter with none was not passed or cannot be found, and
	 * for a system call's own parameter.
	 */
	const struct location *locations;
	unsigned int nr_locations;
};

struct prototype {
	const char *name;
	const struct type *result;	/* NULL if unknown, as in a clone that may have lost it */
	const struct parameter *parameters;
	unsigned int nr_parameters;
	bool variadic;
	bool is_clone;		/* a compiler's copy, like f.isra.0, that need not follow the ABI */
	/* A system call's wrapper takes only regs. The last @nr_saved are the call's own. */
	unsigned int nr_saved;
	bool replaces_saved;	/* the call overwrites them in *regs */
};

/* These return C text, such as "const char *name", for the caller to free. @name may be NULL. */
char *type_declaration(const struct type *type, const char *name);
char *prototype_declaration(const struct prototype *prototype);

/* What GCC's debug info calls the integer type @name, such as "long int"; NULL if the same. */
const char *gcc_spelling(const char *name);

#endif /* TYPES_TYPE_H */
