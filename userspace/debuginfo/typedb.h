/* SPDX-License-Identifier: GPL-2.0 */
/* The type database: the types of the kernel and its modules, from DWARF or else from BTF. */
#ifndef DEBUGINFO_TYPEDB_H
#define DEBUGINFO_TYPEDB_H

#include "base/array.h"
#include "debuginfo/suffixes.h"
#include "types/type.h"

struct typedb;

/* The types of one build of the kernel or of a module. The database owns them. */
struct unit;

/* Looks in @paths (files or directories) before the usual places. Reads nothing yet. */
struct typedb *typedb_new(const char *const *paths, size_t nr_paths);
void typedb_free(struct typedb *typedb);

/*
 * Returns the types of @image, a module (loaded or not) or KFT_KERNEL_NAME, or NULL if it has none.
 * @build_id is hexadecimal, or NULL for the loaded build. It warns of a file of another build,
 * which is not used, and of an image with no build id to check. The result is cached.
 */
struct unit *typedb_unit(struct typedb *typedb, const char *image, const char *build_id);

/* Like typedb_unit(), but returns the image's ELF file, which may lack DWARF; or NULL. */
struct binary *typedb_binary(struct typedb *typedb, const char *image, const char *build_id);

/*
 * Appends to @names the modules whose files the user gave, and then the loaded ones, each once. The
 * database owns the strings. The caller frees @names->all.
 */
void typedb_modules(struct typedb *typedb, struct strings *names);

struct typedb *unit_typedb(const struct unit *types);
const char *unit_image(const struct unit *types);

/* The types of the kernel that goes with @types, or NULL. In a recording it may be another one. */
struct unit *unit_kernel(struct unit *types);

/*
 * BTF may know a function only by an alias, and finding that means reading /proc/kallsyms. While
 * @hurried, such a function has no prototype.
 */
void typedb_hurry(struct typedb *typedb, bool hurried);

/* Notices modules that were rebuilt and loaded again since they were asked for. */
void typedb_refresh(struct typedb *typedb);

/* Whether a file that the user named was refused. */
bool typedb_refused(const struct typedb *typedb);

/*
 * The prototype of the function whose symbol is exactly @symbol, a clone's suffix
 * and all. It is number @nth, by address, of the @count that have that name in
 * the image. Returns NULL rather than one that may be another's.
 */
const struct prototype *unit_prototype(struct unit *types, const char *symbol,
				       unsigned int nth, unsigned int count);

/* The build id of a module's types. NULL if it is unknown, for the kernel, or if @types is NULL. */
const char *types_build_id(const struct unit *types);

/*
 * BTF lists "f.isra.0" as "f", which may be another function's name too. If this returns true, a
 * caller that sees both symbols must not use the prototype of "f".
 */
bool unit_confuses_clones(const struct unit *types);

/* @name is a typedef or base type, or "struct x", "union x" or "enum x". NULL if unknown. */
const struct type *types_find(struct unit *types, const char *name);

/*
 * The type of a variable that the image defines, or else declares; NULL if unknown. *@percpu tells
 * whether it is known to lie in .data..percpu, so that each CPU has a copy.
 */
const struct type *types_variable(struct unit *types, const char *name, bool *percpu);

/* The enum that has the constant @name. NULL if none has, or if several disagree on *@value. */
const struct type *types_enumerator(struct unit *types, const char *name, u64 *value);

/* The definition of a TYPE_OPAQUE, if the image or the kernel has one; else @type. */
const struct type *types_complete(struct unit *types, const struct type *type);

#endif /* DEBUGINFO_TYPEDB_H */
