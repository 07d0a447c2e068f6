/* SPDX-License-Identifier: GPL-2.0 */
/* Tells BTF that is too new for libbpf from BTF that is damaged. */
#ifndef DEBUGINFO_BTF_FAULT_H
#define DEBUGINFO_BTF_FAULT_H

#include "debuginfo/btf.h"
#include "debuginfo/btf_compat.h"

/* Whether the header of these bytes is sound, and they extend other BTF. */
bool btf_is_split(const void *data, size_t size);

/* The first type from @first_id on that libbpf took for one of another kind, or NULL. */
const struct btf_type *btf_misread_type(const struct btf *btf, u32 first_id);

/* Says why libbpf refused or misread these bytes, which are the BTF of @image. */
void btf_explain(struct btf_fault *fault, const char *image, const void *data, size_t size);

/* @what is the part of the format that libbpf does not know. */
void btf_blame_library(struct btf_fault *fault, const char *image, const char *what);

#endif /* DEBUGINFO_BTF_FAULT_H */
