/* SPDX-License-Identifier: GPL-2.0 */
/* What btf.c, which finds types, shares with btf_types.c, which converts them. */
#ifndef DEBUGINFO_BTF_UNIT_H
#define DEBUGINFO_BTF_UNIT_H

#include "base/map.h"
#include "debuginfo/btf.h"
#include "debuginfo/btf_compat.h"

struct entry {
	const char *name;
	u32 id;
};

/* One blob of BTF, and its own named types, which are sorted when first needed. */
struct table {
	struct btf *btf;
	u32 first_id;
	struct entry *entries;
	size_t count;
};

struct btf_unit {
	struct table own;
	struct table *table;	/* @own, or the running kernel's */
	bool uses_kernel;
	struct map types, prototypes;	/* by id */
	void **blocks;
	size_t nr_blocks;
};

static inline const char *name_at(const struct btf *btf, u32 offset)
{
	const char *name = btf__name_by_offset(btf, offset);

	return name && *name ? name : NULL;
}

/* Zeroed, and freed with the unit. */
void *btf_unit_alloc(struct btf_unit *unit, size_t count, size_t size);

/* Never NULL: @id 0 is void, and a damaged type is opaque. */
const struct type *btf_unit_convert(struct btf_unit *unit, u32 id);

/* Whether the header of these bytes is sound, and they extend other BTF. */
bool btf_is_split(const void *data, size_t size);

/* The first type from @first_id on that libbpf took for one of another kind, or NULL. */
const struct btf_type *btf_misread_type(const struct btf *btf, u32 first_id);

/* Says why libbpf refused or misread these bytes, which are the BTF of @image. */
void btf_explain(struct btf_fault *fault, const char *image, const void *data, size_t size);

/* @what is the part of the format that libbpf does not know. */
void btf_blame_library(struct btf_fault *fault, const char *image, const char *what);

#endif /* DEBUGINFO_BTF_UNIT_H */
