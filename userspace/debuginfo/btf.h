/* SPDX-License-Identifier: GPL-2.0 */
/* Types from the BTF of the kernel or of a module. */
#ifndef DEBUGINFO_BTF_H
#define DEBUGINFO_BTF_H

#include "types/type.h"

/* A reader owns every type and prototype that it returns. */
struct btf_unit;

/* Why BTF that is there cannot be read: it is damaged, or too new for libbpf. */
struct btf_fault {
	char text[256];
	const char *cure;	/* NULL if there is no error */
	bool of_kernel;		/* the error is in the kernel's BTF, which modules' BTF extends */
};

/*
 * Reads the .BTF section of @elf_path, or without a path what the running kernel has for @image. A
 * module's file must have been built for the running kernel, because its BTF extends that kernel's.
 * Returns NULL if there is no BTF, or with @error filled in if it cannot be read. Prints nothing.
 */
struct btf_unit *btf_unit_open(const char *image, const char *elf_path, struct btf_fault *fault);
void btf_unit_free(struct btf_unit *unit);

/* Returns NULL unless the image itself has exactly one function of that name. */
const struct prototype *btf_unit_prototype(struct btf_unit *unit, const char *name);

/* Like types_find() and types_variable(). A module's reader finds the kernel's types too. */
const struct type *btf_unit_type(struct btf_unit *unit, const char *name);
const struct type *btf_unit_variable(struct btf_unit *unit, const char *name);

#endif /* DEBUGINFO_BTF_H */
