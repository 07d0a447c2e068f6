/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the BTF reader share. The rest of the program uses btf.h. */
#ifndef DEBUGINFO_BTF_READER_H
#define DEBUGINFO_BTF_READER_H

#include "base/map.h"
#include "base/memory.h"
#include "debuginfo/btf.h"
#include "debuginfo/btf_compat.h"

/* One blob of BTF, and a hash table of its own named types, which is made when first needed. */
struct table {
	struct btf *btf;
	u32 first_id;
	u32 *chains;		/* by the hash of a name: a type's id, or 0 */
	u32 *next;		/* by id less @first_id: the next id in its chain, or 0 */
	u32 nr_chains;
};

struct btf_reader {
	struct table own;
	struct table *table;	/* @own, or the running kernel's */
	bool uses_kernel;
	struct map types, prototypes;	/* by id */
	struct pool pool;		/* holds the types and prototypes */
};

static inline const char *name_at(const struct btf *btf, u32 offset)
{
	const char *name = btf__name_by_offset(btf, offset);

	return name && *name ? name : NULL;
}

/* Converts the BTF type @id. It never returns NULL: 0 is void, and a damaged type is opaque. */
const struct type *btf_reader_convert(struct btf_reader *reader, u32 id);

/* Whether @data has a valid header and is split BTF, which extends other BTF. */
bool btf_is_split(const void *data, size_t size);

/* The first type from @first_id on whose kind an old libbpf has misread, or NULL. */
const struct btf_type *btf_misread_type(const struct btf *btf, u32 first_id);

/* Fills in @error with why libbpf refused or misread @data, the BTF of @image. */
void btf_diagnose(struct btf_error *error, const char *image, const void *data, size_t size);

/* Fills in @error to say that libbpf is too old for @what, a feature of the format. */
void btf_error_too_new(struct btf_error *error, const char *image, const char *what);

#endif /* DEBUGINFO_BTF_READER_H */
