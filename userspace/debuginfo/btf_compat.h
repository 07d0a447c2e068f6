/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the versions of libbpf from 0.3 on, and between the kernel's headers. */
#ifndef DEBUGINFO_BTF_COMPAT_H
#define DEBUGINFO_BTF_COMPAT_H

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "kmod/lib/portable.h"

/* Where a header has these as enum constants instead, the values are the same. */
#ifndef BTF_KIND_FLOAT
#define BTF_KIND_FLOAT		16
#endif
#ifndef BTF_KIND_DECL_TAG
#define BTF_KIND_DECL_TAG	17
#endif
#ifndef BTF_KIND_TYPE_TAG
#define BTF_KIND_TYPE_TAG	18
#endif
#ifndef BTF_KIND_ENUM64
#define BTF_KIND_ENUM64		19
#endif

/* struct btf_enum64, which headers before Linux 6.0 lack. */
struct wide_enumerator {
	u32 name_off, low, high;
};

/* Returns all seven bits of a type's kind. In old headers, btf_kind() returns only four. */
static inline unsigned int full_kind(const struct btf_type *raw)
{
	return raw->info >> 24 & 0x7f;
}

/* Weak references to libbpf. Each is NULL if the library in use lacks the function. */
#define LIBBPF_PROBE(name)	__attribute__((__weakref__(name), __unused__))

static void libbpf_has_float(void) LIBBPF_PROBE("btf__add_float");
static void libbpf_has_distilled_base(void) LIBBPF_PROBE("btf__distill_base");
static const char *libbpf_own_version(void) LIBBPF_PROBE("libbpf_version_string");

/* Before 0.6, the version is only in the library's file name, which the Makefile passes in. */
static inline const char *libbpf_release(void)
{
	return libbpf_own_version ? libbpf_own_version() + strlen("v") : LIBBPF_FILE_VERSION;
}

/* Before 1.0, libbpf reports a failure as an error number in the pointer. */
static inline struct btf *btf_or_null(struct btf *btf)
{
	return libbpf_get_error(btf) ? NULL : btf;
}

/* Does what btf__type_cnt() does, which old versions lack. */
static inline u32 btf_end_id(const struct btf *btf)
{
	u32 id = 1;

	while (btf__type_by_id(btf, id))
		id++;
	return id;
}

#endif /* DEBUGINFO_BTF_COMPAT_H */
