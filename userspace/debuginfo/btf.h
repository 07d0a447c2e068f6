/* SPDX-License-Identifier: GPL-2.0 */
/* Types from the BTF of the kernel or of a module. */
#ifndef DEBUGINFO_BTF_H
#define DEBUGINFO_BTF_H

#include "types/type.h"

/* A reader owns every type and prototype that it returns. */
struct btf_reader;

/* Why BTF that is there cannot be read: it is damaged, or too new for libbpf. */
struct btf_error {
	char text[256];
	const char *advice;	/* NULL if there is no error */
	bool of_kernel;		/* the error is in the kernel's BTF, which modules' BTF extends */
};

/*
 * Reads the .BTF section of @elf_path, or without a path what the running kernel has for @image. A
 * module's file must have been built for the running kernel, because its BTF extends that kernel's.
 * Returns NULL if there is no BTF, or with @error filled in if it cannot be read. Prints nothing.
 */
struct btf_reader *btf_reader_open(const char *image, const char *elf_path,
				   struct btf_error *error);
void btf_reader_free(struct btf_reader *reader);

/* Returns NULL unless the image itself has exactly one function of that name. */
const struct prototype *btf_reader_prototype(struct btf_reader *reader, const char *name);

/*
 * Of several functions with one name, pahole describes only the first. Newer versions describe none
 * if their types differ, or if a parameter is not where the ABI puts it. This tells whether such a
 * version made the kernel's BTF.
 */
bool btf_reader_is_checked(struct btf_reader *reader);

/* What is certain about all functions called @name in checked BTF: their types, but no names. */
const struct prototype *btf_reader_shared_prototype(struct btf_reader *reader, const char *name);

/*
 * Like types_find(), types_variable() and types_enumerator(). A module's reader finds the kernel's
 * types and constants too.
 */
const struct type *btf_reader_type(struct btf_reader *reader, const char *name);
const struct type *btf_reader_variable(struct btf_reader *reader, const char *name, bool *percpu);
const struct type *btf_reader_enumerator(struct btf_reader *reader, const char *name, u64 *value);

#endif /* DEBUGINFO_BTF_H */
