/* SPDX-License-Identifier: GPL-2.0 */
/* Types from the BTF of the kernel or of a module. */
#ifndef DEBUGINFO_BTF_H
#define DEBUGINFO_BTF_H

#include "types/type.h"

/* It owns every type and prototype that it returns. */
struct btf_unit;

/* Why BTF that is there cannot be read: it is damaged, or too new for libbpf. */
struct btf_fault {
	char text[256];
	const char *cure;	/* NULL if there is no fault */
	bool of_kernel;		/* in the running kernel's BTF, which a module's may extend */
};

/*
 * Reads the .BTF section of @elf_path, or without one what the running kernel
 * has for @image. A module's BTF that extends the kernel's is taken from a file
 * only if that was built for the running release. Returns NULL if there is
 * none, or else with @fault filled in. Prints nothing.
 */
struct btf_unit *btf_unit_open(const char *image, const char *elf_path, struct btf_fault *fault);
void btf_unit_free(struct btf_unit *unit);

/* Only of the image's own functions, and NULL if BTF has several of that name. */
const struct prototype *btf_unit_prototype(struct btf_unit *unit, const char *name);

/* As unit_type() and unit_variable(). A module's unit knows the kernel's types too. */
const struct type *btf_unit_type(struct btf_unit *unit, const char *name);
const struct type *btf_unit_variable(struct btf_unit *unit, const char *name);

#endif /* DEBUGINFO_BTF_H */
